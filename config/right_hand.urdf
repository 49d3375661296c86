<?xml version="1.0"?>
<!-- Written by kinematics/description.py -->
<robot name="right_hand">
  <material name="palm">
    <color rgba="0.921569 0.921569 0.921569 1" />
  </material>
  <material name="thumb">
    <color rgba="1 0.321569 0.321569 1" />
  </material>
  <material name="index">
    <color rgba="1 0.784314 0.156863 1" />
  </material>
  <material name="middle">
    <color rgba="0.27451 0.862745 0.392157 1" />
  </material>
  <material name="ring">
    <color rgba="0.235294 0.666667 1 1" />
  </material>
  <material name="little">
    <color rgba="0.843137 0.431373 1 1" />
  </material>
  <link name="right_palm" />
  <joint name="wrist" type="fixed">
    <parent link="right_palm" />
    <child link="right_wrist" />
    <origin xyz="-0.042246 0 0" rpy="0.02436 -0.00624 -1.471837" />
  </joint>
  <link name="right_wrist">
    <visual>
      <origin xyz="-0.010342 0.01113 -0.00168" rpy="0 1.680922 2.319536" />
      <geometry>
        <cylinder length="0.030572" radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
    <visual>
      <origin xyz="-0.020685 0.02226 -0.00336" rpy="0 1.680922 2.319536" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
    <visual>
      <origin xyz="-0.01386 0.045255 -0.002205" rpy="0 1.617351 1.86799" />
      <geometry>
        <cylinder length="0.094762" radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
    <visual>
      <origin xyz="-0.02772 0.09051 -0.00441" rpy="0 1.617351 1.86799" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
    <visual>
      <origin xyz="0 0.04473 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.08946" radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
    <visual>
      <origin xyz="0 0.08946 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
    <visual>
      <origin xyz="0.010395 0.04158 0.00021" rpy="0 1.565897 1.325818" />
      <geometry>
        <cylinder length="0.08572" radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
    <visual>
      <origin xyz="0.02079 0.08316 0.00042" rpy="0 1.565897 1.325818" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
    <visual>
      <origin xyz="0.02016 0.03654 -0.002205" rpy="0 1.623584 1.06663" />
      <geometry>
        <cylinder length="0.083581" radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
    <visual>
      <origin xyz="0.04032 0.07308 -0.00441" rpy="0 1.623584 1.06663" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
  </link>
  <joint name="thumb_cmc_roll" type="revolute">
    <parent link="right_wrist" />
    <child link="right_thumb_cmc_roll_link" />
    <origin xyz="-0.020685 0.02226 -0.00336" />
    <axis xyz="0 1 0" />
    <limit lower="-2.094396" upper="0.174534" effort="1" velocity="20" />
  </joint>
  <link name="right_thumb_cmc_roll_link" />
  <joint name="thumb_cmc_spread" type="revolute">
    <parent link="right_thumb_cmc_roll_link" />
    <child link="right_thumb_cmc_spread_link" />
    <origin xyz="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="0.087265" upper="1.396264" effort="1" velocity="20" />
  </joint>
  <link name="right_thumb_cmc_spread_link" />
  <joint name="thumb_cmc_twist" type="revolute">
    <parent link="right_thumb_cmc_spread_link" />
    <child link="right_thumb_cmc_twist_link" />
    <origin xyz="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-1.396264" upper="-0.174532" effort="1" velocity="20" />
  </joint>
  <link name="right_thumb_cmc_twist_link">
    <visual>
      <origin xyz="0 0.020002 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.040005" radius="0.008" />
      </geometry>
      <material name="thumb" />
    </visual>
    <visual>
      <origin xyz="0 0.040005 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="thumb" />
    </visual>
  </link>
  <joint name="thumb_mcp" type="revolute">
    <parent link="right_thumb_cmc_twist_link" />
    <child link="right_thumb_mcp_link" />
    <origin xyz="0 0.040005 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.349067" upper="1.221731" effort="1" velocity="20" />
  </joint>
  <link name="right_thumb_mcp_link">
    <visual>
      <origin xyz="0 0.020528 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.041055" radius="0.008" />
      </geometry>
      <material name="thumb" />
    </visual>
    <visual>
      <origin xyz="0 0.041055 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="thumb" />
    </visual>
  </link>
  <joint name="thumb_ip" type="revolute">
    <parent link="right_thumb_mcp_link" />
    <child link="right_thumb_ip_link" />
    <origin xyz="0 0.041055 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.436333" upper="1.570797" effort="1" velocity="20" />
  </joint>
  <link name="right_thumb_ip_link">
    <visual>
      <origin xyz="0 0.013965 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.02793" radius="0.008" />
      </geometry>
      <material name="thumb" />
    </visual>
    <visual>
      <origin xyz="0 0.02793 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="thumb" />
    </visual>
  </link>
  <joint name="thumb_end" type="fixed">
    <parent link="right_thumb_ip_link" />
    <child link="right_thumb_tip" />
    <origin xyz="0 0.02793 0" />
  </joint>
  <link name="right_thumb_tip" />
  <joint name="index_mcp_flex" type="revolute">
    <parent link="right_wrist" />
    <child link="right_index_mcp_flex_link" />
    <origin xyz="-0.02772 0.09051 -0.00441" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.610866" upper="1.74533" effort="1" velocity="20" />
  </joint>
  <link name="right_index_mcp_flex_link" />
  <joint name="index_mcp_spread" type="revolute">
    <parent link="right_index_mcp_flex_link" />
    <child link="right_index_mcp_spread_link" />
    <origin xyz="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-0.610866" upper="0.610866" effort="1" velocity="20" />
  </joint>
  <link name="right_index_mcp_spread_link">
    <visual>
      <origin xyz="0 0.019845 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.03969" radius="0.008" />
      </geometry>
      <material name="index" />
    </visual>
    <visual>
      <origin xyz="0 0.03969 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="index" />
    </visual>
  </link>
  <joint name="index_pip" type="revolute">
    <parent link="right_index_mcp_spread_link" />
    <child link="right_index_pip_link" />
    <origin xyz="0 0.03969 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.174534" upper="2.00713" effort="1" velocity="20" />
  </joint>
  <link name="right_index_pip_link">
    <visual>
      <origin xyz="0 0.01344 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.02688" radius="0.008" />
      </geometry>
      <material name="index" />
    </visual>
    <visual>
      <origin xyz="0 0.02688 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="index" />
    </visual>
  </link>
  <joint name="index_dip" type="revolute">
    <parent link="right_index_pip_link" />
    <child link="right_index_dip_link" />
    <origin xyz="0 0.02688 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.174534" upper="1.570797" effort="1" velocity="20" />
  </joint>
  <link name="right_index_dip_link">
    <visual>
      <origin xyz="0 0.012547 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.025095" radius="0.008" />
      </geometry>
      <material name="index" />
    </visual>
    <visual>
      <origin xyz="0 0.025095 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="index" />
    </visual>
  </link>
  <joint name="index_end" type="fixed">
    <parent link="right_index_dip_link" />
    <child link="right_index_tip" />
    <origin xyz="0 0.025095 0" />
  </joint>
  <link name="right_index_tip" />
  <joint name="middle_mcp_flex" type="revolute">
    <parent link="right_wrist" />
    <child link="right_middle_mcp_flex_link" />
    <origin xyz="0 0.08946 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.610866" upper="1.74533" effort="1" velocity="20" />
  </joint>
  <link name="right_middle_mcp_flex_link" />
  <joint name="middle_mcp_spread" type="revolute">
    <parent link="right_middle_mcp_flex_link" />
    <child link="right_middle_mcp_spread_link" />
    <origin xyz="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-0.610866" upper="0.610866" effort="1" velocity="20" />
  </joint>
  <link name="right_middle_mcp_spread_link">
    <visual>
      <origin xyz="0 0.023362 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.046725" radius="0.008" />
      </geometry>
      <material name="middle" />
    </visual>
    <visual>
      <origin xyz="0 0.046725 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="middle" />
    </visual>
  </link>
  <joint name="middle_pip" type="revolute">
    <parent link="right_middle_mcp_spread_link" />
    <child link="right_middle_pip_link" />
    <origin xyz="0 0.046725 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.174534" upper="2.00713" effort="1" velocity="20" />
  </joint>
  <link name="right_middle_pip_link">
    <visual>
      <origin xyz="0 0.015698 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.031395" radius="0.008" />
      </geometry>
      <material name="middle" />
    </visual>
    <visual>
      <origin xyz="0 0.031395 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="middle" />
    </visual>
  </link>
  <joint name="middle_dip" type="revolute">
    <parent link="right_middle_pip_link" />
    <child link="right_middle_dip_link" />
    <origin xyz="0 0.031395 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.174534" upper="1.570797" effort="1" velocity="20" />
  </joint>
  <link name="right_middle_dip_link">
    <visual>
      <origin xyz="0 0.012285 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.02457" radius="0.008" />
      </geometry>
      <material name="middle" />
    </visual>
    <visual>
      <origin xyz="0 0.02457 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="middle" />
    </visual>
  </link>
  <joint name="middle_end" type="fixed">
    <parent link="right_middle_dip_link" />
    <child link="right_middle_tip" />
    <origin xyz="0 0.02457 0" />
  </joint>
  <link name="right_middle_tip" />
  <joint name="ring_mcp_flex" type="revolute">
    <parent link="right_wrist" />
    <child link="right_ring_mcp_flex_link" />
    <origin xyz="0.02079 0.08316 0.00042" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.610866" upper="1.74533" effort="1" velocity="20" />
  </joint>
  <link name="right_ring_mcp_flex_link" />
  <joint name="ring_mcp_spread" type="revolute">
    <parent link="right_ring_mcp_flex_link" />
    <child link="right_ring_mcp_spread_link" />
    <origin xyz="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-0.610866" upper="0.610866" effort="1" velocity="20" />
  </joint>
  <link name="right_ring_mcp_spread_link">
    <visual>
      <origin xyz="0 0.021472 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.042945" radius="0.008" />
      </geometry>
      <material name="ring" />
    </visual>
    <visual>
      <origin xyz="0 0.042945 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="ring" />
    </visual>
  </link>
  <joint name="ring_pip" type="revolute">
    <parent link="right_ring_mcp_spread_link" />
    <child link="right_ring_pip_link" />
    <origin xyz="0 0.042945 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.174534" upper="2.00713" effort="1" velocity="20" />
  </joint>
  <link name="right_ring_pip_link">
    <visual>
      <origin xyz="0 0.013178 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.026355" radius="0.008" />
      </geometry>
      <material name="ring" />
    </visual>
    <visual>
      <origin xyz="0 0.026355 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="ring" />
    </visual>
  </link>
  <joint name="ring_dip" type="revolute">
    <parent link="right_ring_pip_link" />
    <child link="right_ring_dip_link" />
    <origin xyz="0 0.026355 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.174534" upper="1.570797" effort="1" velocity="20" />
  </joint>
  <link name="right_ring_dip_link">
    <visual>
      <origin xyz="0 0.012705 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.02541" radius="0.008" />
      </geometry>
      <material name="ring" />
    </visual>
    <visual>
      <origin xyz="0 0.02541 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="ring" />
    </visual>
  </link>
  <joint name="ring_end" type="fixed">
    <parent link="right_ring_dip_link" />
    <child link="right_ring_tip" />
    <origin xyz="0 0.02541 0" />
  </joint>
  <link name="right_ring_tip" />
  <joint name="little_mcp_flex" type="revolute">
    <parent link="right_wrist" />
    <child link="right_little_mcp_flex_link" />
    <origin xyz="0.04032 0.07308 -0.00441" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.610866" upper="1.74533" effort="1" velocity="20" />
  </joint>
  <link name="right_little_mcp_flex_link" />
  <joint name="little_mcp_spread" type="revolute">
    <parent link="right_little_mcp_flex_link" />
    <child link="right_little_mcp_spread_link" />
    <origin xyz="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-0.610866" upper="0.610866" effort="1" velocity="20" />
  </joint>
  <link name="right_little_mcp_spread_link">
    <visual>
      <origin xyz="0 0.01659 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.03318" radius="0.008" />
      </geometry>
      <material name="little" />
    </visual>
    <visual>
      <origin xyz="0 0.03318 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="little" />
    </visual>
  </link>
  <joint name="little_pip" type="revolute">
    <parent link="right_little_mcp_spread_link" />
    <child link="right_little_pip_link" />
    <origin xyz="0 0.03318 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.174534" upper="2.00713" effort="1" velocity="20" />
  </joint>
  <link name="right_little_pip_link">
    <visual>
      <origin xyz="0 0.00882 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.01764" radius="0.008" />
      </geometry>
      <material name="little" />
    </visual>
    <visual>
      <origin xyz="0 0.01764 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="little" />
    </visual>
  </link>
  <joint name="little_dip" type="revolute">
    <parent link="right_little_pip_link" />
    <child link="right_little_dip_link" />
    <origin xyz="0 0.01764 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.174534" upper="1.570797" effort="1" velocity="20" />
  </joint>
  <link name="right_little_dip_link">
    <visual>
      <origin xyz="0 0.009555 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.01911" radius="0.008" />
      </geometry>
      <material name="little" />
    </visual>
    <visual>
      <origin xyz="0 0.01911 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="little" />
    </visual>
  </link>
  <joint name="little_end" type="fixed">
    <parent link="right_little_dip_link" />
    <child link="right_little_tip" />
    <origin xyz="0 0.01911 0" />
  </joint>
  <link name="right_little_tip" />
</robot>
