"""The stages of body tracking: motion, finding people, joints."""
