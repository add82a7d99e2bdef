//! The shaders of the fire renderer, compiled to SPIR-V.
