cmake_minimum_required(VERSION 3.16)
project(hand_pose_tracking)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB messages RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg)
rosidl_generate_interfaces(${PROJECT_NAME} ${messages} DEPENDENCIES geometry_msgs std_msgs)
# CMake refuses to export a path inside the sources, as numpy's is when .venv is. Nobody needs it.
if(TARGET ${PROJECT_NAME}__rosidl_generator_py)
  set_property(TARGET ${PROJECT_NAME}__rosidl_generator_py PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
endif()

install(DIRECTORY launch config DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY scripts/ DESTINATION lib/${PROJECT_NAME} USE_SOURCE_PERMISSIONS)
install(PROGRAMS scripts/hand-pose DESTINATION bin)

ament_export_dependencies(rosidl_default_runtime)
ament_package()

# The messages have already made a Python package of this name, and ament allows only one. So the
# modules are installed into it. Our __init__.py goes last, over the empty one that was generated,
# which from ament_cmake_python 2.8.7 on is installed by ament_package().
ament_get_python_install_dir(python_dir)
set(package_dir ${python_dir}/${PROJECT_NAME})
install(DIRECTORY ${PROJECT_NAME}/ DESTINATION ${package_dir} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY models config msg DESTINATION ${package_dir}/shipped)
