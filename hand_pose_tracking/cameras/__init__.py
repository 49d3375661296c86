"""What cameras send: its decoding, its calibration and its topics."""
