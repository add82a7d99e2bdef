//! A simulated device for testing code that renders with fire.
