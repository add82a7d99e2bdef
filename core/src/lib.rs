//! The backend-agnostic core of the fire renderer: assets, scenes, glTF and the frame protocol.
