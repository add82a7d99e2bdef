//! Users' shaders and passes give the right values, and validation finds nothing.

mod materials;
mod passes;
mod safety;
