# Both nodes' parameters, at their defaults. docs/nodes.md describes them.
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
    min_presence: 0.95
    min_hand_confidence: 0.5
    publish_tf: true
    body_model: modeep_fast
    max_bodies: 4
    min_body_confidence: 0.9
