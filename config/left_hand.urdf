<?xml version="1.0"?>
<!-- Written by kinematics/description.py -->
<robot name="left_hand">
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
  <link name="left_palm" />
  <joint name="wrist" type="fixed">
    <parent link="left_palm" />
    <child link="left_wrist" />
    <origin xyz="-0.040234 0 0" rpy="0.02436 0.00624 -1.669756" />
  </joint>
  <link name="left_wrist">
    <visual>
      <origin xyz="0.00985 0.0106 -0.0016" rpy="0 1.680922 0.822057" />
      <geometry>
        <cylinder length="0.029116" radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
    <visual>
      <origin xyz="0.0197 0.0212 -0.0032" rpy="0 1.680922 0.822057" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
    <visual>
      <origin xyz="0.0132 0.0431 -0.0021" rpy="0 1.617351 1.273602" />
      <geometry>
        <cylinder length="0.09025" radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
    <visual>
      <origin xyz="0.0264 0.0862 -0.0042" rpy="0 1.617351 1.273602" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
    <visual>
      <origin xyz="0 0.0426 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.0852" radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
    <visual>
      <origin xyz="0 0.0852 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
    <visual>
      <origin xyz="-0.0099 0.0396 0.0002" rpy="0 1.565897 1.815775" />
      <geometry>
        <cylinder length="0.081638" radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
    <visual>
      <origin xyz="-0.0198 0.0792 0.0004" rpy="0 1.565897 1.815775" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
    <visual>
      <origin xyz="-0.0192 0.0348 -0.0021" rpy="0 1.623584 2.074962" />
      <geometry>
        <cylinder length="0.079601" radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
    <visual>
      <origin xyz="-0.0384 0.0696 -0.0042" rpy="0 1.623584 2.074962" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="palm" />
    </visual>
  </link>
  <joint name="thumb_cmc_roll" type="revolute">
    <parent link="left_wrist" />
    <child link="left_thumb_cmc_roll_link" />
    <origin xyz="0.0197 0.0212 -0.0032" />
    <axis xyz="0 -1 0" />
    <limit lower="-2.094396" upper="0.174534" effort="1" velocity="20" />
  </joint>
  <link name="left_thumb_cmc_roll_link" />
  <joint name="thumb_cmc_spread" type="revolute">
    <parent link="left_thumb_cmc_roll_link" />
    <child link="left_thumb_cmc_spread_link" />
    <origin xyz="0 0 0" />
    <axis xyz="0 0 -1" />
    <limit lower="0.087265" upper="1.396264" effort="1" velocity="20" />
  </joint>
  <link name="left_thumb_cmc_spread_link" />
  <joint name="thumb_cmc_twist" type="revolute">
    <parent link="left_thumb_cmc_spread_link" />
    <child link="left_thumb_cmc_twist_link" />
    <origin xyz="0 0 0" />
    <axis xyz="0 -1 0" />
    <limit lower="-1.396264" upper="-0.174532" effort="1" velocity="20" />
  </joint>
  <link name="left_thumb_cmc_twist_link">
    <visual>
      <origin xyz="0 0.01905 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.0381" radius="0.008" />
      </geometry>
      <material name="thumb" />
    </visual>
    <visual>
      <origin xyz="0 0.0381 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="thumb" />
    </visual>
  </link>
  <joint name="thumb_mcp" type="revolute">
    <parent link="left_thumb_cmc_twist_link" />
    <child link="left_thumb_mcp_link" />
    <origin xyz="0 0.0381 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.349067" upper="1.221731" effort="1" velocity="20" />
  </joint>
  <link name="left_thumb_mcp_link">
    <visual>
      <origin xyz="0 0.01955 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.0391" radius="0.008" />
      </geometry>
      <material name="thumb" />
    </visual>
    <visual>
      <origin xyz="0 0.0391 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="thumb" />
    </visual>
  </link>
  <joint name="thumb_ip" type="revolute">
    <parent link="left_thumb_mcp_link" />
    <child link="left_thumb_ip_link" />
    <origin xyz="0 0.0391 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.436333" upper="1.570797" effort="1" velocity="20" />
  </joint>
  <link name="left_thumb_ip_link">
    <visual>
      <origin xyz="0 0.0133 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.0266" radius="0.008" />
      </geometry>
      <material name="thumb" />
    </visual>
    <visual>
      <origin xyz="0 0.0266 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="thumb" />
    </visual>
  </link>
  <joint name="thumb_end" type="fixed">
    <parent link="left_thumb_ip_link" />
    <child link="left_thumb_tip" />
    <origin xyz="0 0.0266 0" />
  </joint>
  <link name="left_thumb_tip" />
  <joint name="index_mcp_flex" type="revolute">
    <parent link="left_wrist" />
    <child link="left_index_mcp_flex_link" />
    <origin xyz="0.0264 0.0862 -0.0042" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.610866" upper="1.74533" effort="1" velocity="20" />
  </joint>
  <link name="left_index_mcp_flex_link" />
  <joint name="index_mcp_spread" type="revolute">
    <parent link="left_index_mcp_flex_link" />
    <child link="left_index_mcp_spread_link" />
    <origin xyz="0 0 0" />
    <axis xyz="0 0 -1" />
    <limit lower="-0.610866" upper="0.610866" effort="1" velocity="20" />
  </joint>
  <link name="left_index_mcp_spread_link">
    <visual>
      <origin xyz="0 0.0189 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.0378" radius="0.008" />
      </geometry>
      <material name="index" />
    </visual>
    <visual>
      <origin xyz="0 0.0378 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="index" />
    </visual>
  </link>
  <joint name="index_pip" type="revolute">
    <parent link="left_index_mcp_spread_link" />
    <child link="left_index_pip_link" />
    <origin xyz="0 0.0378 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.174534" upper="2.00713" effort="1" velocity="20" />
  </joint>
  <link name="left_index_pip_link">
    <visual>
      <origin xyz="0 0.0128 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.0256" radius="0.008" />
      </geometry>
      <material name="index" />
    </visual>
    <visual>
      <origin xyz="0 0.0256 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="index" />
    </visual>
  </link>
  <joint name="index_dip" type="revolute">
    <parent link="left_index_pip_link" />
    <child link="left_index_dip_link" />
    <origin xyz="0 0.0256 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.174534" upper="1.570797" effort="1" velocity="20" />
  </joint>
  <link name="left_index_dip_link">
    <visual>
      <origin xyz="0 0.01195 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.0239" radius="0.008" />
      </geometry>
      <material name="index" />
    </visual>
    <visual>
      <origin xyz="0 0.0239 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="index" />
    </visual>
  </link>
  <joint name="index_end" type="fixed">
    <parent link="left_index_dip_link" />
    <child link="left_index_tip" />
    <origin xyz="0 0.0239 0" />
  </joint>
  <link name="left_index_tip" />
  <joint name="middle_mcp_flex" type="revolute">
    <parent link="left_wrist" />
    <child link="left_middle_mcp_flex_link" />
    <origin xyz="0 0.0852 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.610866" upper="1.74533" effort="1" velocity="20" />
  </joint>
  <link name="left_middle_mcp_flex_link" />
  <joint name="middle_mcp_spread" type="revolute">
    <parent link="left_middle_mcp_flex_link" />
    <child link="left_middle_mcp_spread_link" />
    <origin xyz="0 0 0" />
    <axis xyz="0 0 -1" />
    <limit lower="-0.610866" upper="0.610866" effort="1" velocity="20" />
  </joint>
  <link name="left_middle_mcp_spread_link">
    <visual>
      <origin xyz="0 0.02225 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.0445" radius="0.008" />
      </geometry>
      <material name="middle" />
    </visual>
    <visual>
      <origin xyz="0 0.0445 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="middle" />
    </visual>
  </link>
  <joint name="middle_pip" type="revolute">
    <parent link="left_middle_mcp_spread_link" />
    <child link="left_middle_pip_link" />
    <origin xyz="0 0.0445 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.174534" upper="2.00713" effort="1" velocity="20" />
  </joint>
  <link name="left_middle_pip_link">
    <visual>
      <origin xyz="0 0.01495 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.0299" radius="0.008" />
      </geometry>
      <material name="middle" />
    </visual>
    <visual>
      <origin xyz="0 0.0299 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="middle" />
    </visual>
  </link>
  <joint name="middle_dip" type="revolute">
    <parent link="left_middle_pip_link" />
    <child link="left_middle_dip_link" />
    <origin xyz="0 0.0299 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.174534" upper="1.570797" effort="1" velocity="20" />
  </joint>
  <link name="left_middle_dip_link">
    <visual>
      <origin xyz="0 0.0117 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.0234" radius="0.008" />
      </geometry>
      <material name="middle" />
    </visual>
    <visual>
      <origin xyz="0 0.0234 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="middle" />
    </visual>
  </link>
  <joint name="middle_end" type="fixed">
    <parent link="left_middle_dip_link" />
    <child link="left_middle_tip" />
    <origin xyz="0 0.0234 0" />
  </joint>
  <link name="left_middle_tip" />
  <joint name="ring_mcp_flex" type="revolute">
    <parent link="left_wrist" />
    <child link="left_ring_mcp_flex_link" />
    <origin xyz="-0.0198 0.0792 0.0004" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.610866" upper="1.74533" effort="1" velocity="20" />
  </joint>
  <link name="left_ring_mcp_flex_link" />
  <joint name="ring_mcp_spread" type="revolute">
    <parent link="left_ring_mcp_flex_link" />
    <child link="left_ring_mcp_spread_link" />
    <origin xyz="0 0 0" />
    <axis xyz="0 0 -1" />
    <limit lower="-0.610866" upper="0.610866" effort="1" velocity="20" />
  </joint>
  <link name="left_ring_mcp_spread_link">
    <visual>
      <origin xyz="0 0.02045 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.0409" radius="0.008" />
      </geometry>
      <material name="ring" />
    </visual>
    <visual>
      <origin xyz="0 0.0409 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="ring" />
    </visual>
  </link>
  <joint name="ring_pip" type="revolute">
    <parent link="left_ring_mcp_spread_link" />
    <child link="left_ring_pip_link" />
    <origin xyz="0 0.0409 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.174534" upper="2.00713" effort="1" velocity="20" />
  </joint>
  <link name="left_ring_pip_link">
    <visual>
      <origin xyz="0 0.01255 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.0251" radius="0.008" />
      </geometry>
      <material name="ring" />
    </visual>
    <visual>
      <origin xyz="0 0.0251 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="ring" />
    </visual>
  </link>
  <joint name="ring_dip" type="revolute">
    <parent link="left_ring_pip_link" />
    <child link="left_ring_dip_link" />
    <origin xyz="0 0.0251 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.174534" upper="1.570797" effort="1" velocity="20" />
  </joint>
  <link name="left_ring_dip_link">
    <visual>
      <origin xyz="0 0.0121 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.0242" radius="0.008" />
      </geometry>
      <material name="ring" />
    </visual>
    <visual>
      <origin xyz="0 0.0242 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="ring" />
    </visual>
  </link>
  <joint name="ring_end" type="fixed">
    <parent link="left_ring_dip_link" />
    <child link="left_ring_tip" />
    <origin xyz="0 0.0242 0" />
  </joint>
  <link name="left_ring_tip" />
  <joint name="little_mcp_flex" type="revolute">
    <parent link="left_wrist" />
    <child link="left_little_mcp_flex_link" />
    <origin xyz="-0.0384 0.0696 -0.0042" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.610866" upper="1.74533" effort="1" velocity="20" />
  </joint>
  <link name="left_little_mcp_flex_link" />
  <joint name="little_mcp_spread" type="revolute">
    <parent link="left_little_mcp_flex_link" />
    <child link="left_little_mcp_spread_link" />
    <origin xyz="0 0 0" />
    <axis xyz="0 0 -1" />
    <limit lower="-0.610866" upper="0.610866" effort="1" velocity="20" />
  </joint>
  <link name="left_little_mcp_spread_link">
    <visual>
      <origin xyz="0 0.0158 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.0316" radius="0.008" />
      </geometry>
      <material name="little" />
    </visual>
    <visual>
      <origin xyz="0 0.0316 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="little" />
    </visual>
  </link>
  <joint name="little_pip" type="revolute">
    <parent link="left_little_mcp_spread_link" />
    <child link="left_little_pip_link" />
    <origin xyz="0 0.0316 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.174534" upper="2.00713" effort="1" velocity="20" />
  </joint>
  <link name="left_little_pip_link">
    <visual>
      <origin xyz="0 0.0084 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.0168" radius="0.008" />
      </geometry>
      <material name="little" />
    </visual>
    <visual>
      <origin xyz="0 0.0168 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="little" />
    </visual>
  </link>
  <joint name="little_dip" type="revolute">
    <parent link="left_little_pip_link" />
    <child link="left_little_dip_link" />
    <origin xyz="0 0.0168 0" />
    <axis xyz="-1 0 0" />
    <limit lower="-0.174534" upper="1.570797" effort="1" velocity="20" />
  </joint>
  <link name="left_little_dip_link">
    <visual>
      <origin xyz="0 0.0091 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <cylinder length="0.0182" radius="0.008" />
      </geometry>
      <material name="little" />
    </visual>
    <visual>
      <origin xyz="0 0.0182 0" rpy="0 1.570796 1.570796" />
      <geometry>
        <sphere radius="0.008" />
      </geometry>
      <material name="little" />
    </visual>
  </link>
  <joint name="little_end" type="fixed">
    <parent link="left_little_dip_link" />
    <child link="left_little_tip" />
    <origin xyz="0 0.0182 0" />
  </joint>
  <link name="left_little_tip" />
</robot>
