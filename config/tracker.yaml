# A start for your own file. docs/nodes.md lists all of the nodes' parameters.
/**:
  ros__parameters:
    autostart: true
    mode: hands
    camera: auto
    depth_unit: 0.0
    mirrored: false
    depth_lens: auto
    device: auto
    threads: 1
    model: dense_rnn
    max_hands: 2
    use_color: true
    publish_tf: true
    body_model: modeep_fast
    max_bodies: 4
