"""Opens a bag, a camera's own file, a video or a folder as a recording."""

from hand_pose_tracking.core.errors import InputError
from hand_pose_tracking.recordings.azure_kinect import azure_heading, azure_recording
from hand_pose_tracking.recordings.bag import Bag, bag_files
from hand_pose_tracking.recordings.bag_frames import bag_recording
from hand_pose_tracking.recordings.folder_frames import folder_recording
from hand_pose_tracking.recordings.recording import InputSettings, Recording
from hand_pose_tracking.recordings.series import series_in
from hand_pose_tracking.recordings.video import video_recording


class Input(InputSettings):
    def open(self) -> Recording:
        recording = self._recording()
        if not recording.has_depth and self.mode in ("hands", "both"):
            raise InputError(f"{self.path} has no depth, which hands need. Use --mode body.")
        if not recording.has_depth and self.calibration and self.mode != "body":
            raise InputError(
                f"{self.path} has no depth of 16 bits or floats, which the calibration is for. "
                "Record the camera's raw depth, or track colour with --mode body."
            )
        if not recording.has_colour and self.mode in ("body", "both"):
            raise InputError(f"{self.path} has no colour, which bodies need. Use --mode hands.")
        return recording

    def _recording(self) -> Recording:
        path = self.path
        if not path.exists():
            raise InputError(f"{path} does not exist. Give a bag, a video or a folder of images.")
        if bag_files(path):
            return bag_recording(Bag(path), self)
        if series := series_in(path):
            return folder_recording(series, self)
        if path.is_dir():
            raise InputError(f"{path} holds neither a bag nor images. Give the folder that does.")
        if heading := azure_heading(path):
            return azure_recording(heading, self)
        return video_recording(self)
