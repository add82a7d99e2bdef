//! Integration tests, on the mock and on a device.
