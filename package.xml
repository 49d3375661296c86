<?xml version="1.0"?>
<package format="3">
  <name>hand_pose_tracking</name>
  <version>0.3.0</version>
  <description>3D hand skeletons from depth, and upper-body pose from colour and motion.</description>
  <maintainer email="maintainers@example.org">hand_pose_tracking maintainers</maintainer>
  <license file="LICENSE">Apache-2.0</license>
  <license file="LICENSE-BODY-WEIGHTS">LicenseRef-Body-Weights-Research-Only</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>ament_cmake_python</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>geometry_msgs</depend>
  <depend>std_msgs</depend>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>lifecycle_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>robot_state_publisher</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>trajectory_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <!-- The Python packages are in requirements.txt. Through rosdep, pip would be refused on Ubuntu
       24.04, and on 22.04 would put numpy 2 under the distribution's cv2 and cv_bridge. -->
  <exec_depend>python3-venv</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>
  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
