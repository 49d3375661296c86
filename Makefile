# `make demo` and `make test` set up all that they need: .venv, and ROS 2 if none is sourced.
SHELL := bash
VENV := $(CURDIR)/.venv
PIP := .venv/bin/python -m pip install --quiet

ifeq ($(ROS_DISTRO),)
# The newest Python for which ONNX Runtime and ROS have wheels, where it is installed.
PYTHON ?= $(or $(shell command -v python$(file < .python-version)),python3)
WHEELS := -r requirements-ros.txt
PACKAGES := . tools/tf2_msgs
ACTIVATE := source .venv/bin/activate && export AMENT_PREFIX_PATH="$(VENV)" CMAKE_PREFIX_PATH="$(VENV)"
else
# The distribution's Python. Inside the checkout, pyenv would answer with that of .python-version.
PYTHON ?= $(shell cd / && python3 -c 'import sys; print(sys.executable)')
VENV_OPTIONS := --system-site-packages
# A distribution's messages are compiled against its own major version of numpy.
WHEELS := "numpy==$(shell $(PYTHON) -c 'import numpy; print(numpy.__version__[0])').*"
PACKAGES := .
ACTIVATE := source .venv/bin/activate
endif
# The checkout comes first, so that an edit needs no build.
RUN := $(ACTIVATE) && source install/local_setup.bash && export PYTHONPATH="$(CURDIR):$$PYTHONPATH" &&

.PHONY: demo test lint shell clean

demo: install/.built
	$(RUN) python -m hand_pose_tracking.cli.nodes_demo demo.mp4

test: lint install/.built
	$(RUN) python -m pytest $(TESTS)

lint: .venv/.dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

# A shell with hand-pose, training and ROS.
shell: .venv/.dev install/.built
	$(RUN) bash

clean:
	rm -rf build install log

.venv/.base: requirements.txt requirements-ros.txt
	$(PYTHON) -m venv $(VENV_OPTIONS) .venv
	$(PIP) -r requirements.txt $(WHEELS)
	.venv/bin/python tools/repair_ros_wheels.py
	touch $@

.venv/.dev: .venv/.base requirements-dev.txt
	$(PIP) -r requirements-dev.txt
	touch $@

install/.built: .venv/.base CMakeLists.txt package.xml $(wildcard msg/* launch/*.py scripts/* config/*.*)
	$(ACTIVATE) && colcon build --base-paths $(PACKAGES) --cmake-args --no-warn-unused-cli \
		-DCMAKE_BUILD_TYPE=Release -DPython3_EXECUTABLE="$(VENV)/bin/python"
	touch $@
