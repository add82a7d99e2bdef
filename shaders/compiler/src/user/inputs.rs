//! What the host must give a user's program: its parameters, buffers and images, with their types.

use super::Result;
use super::link::{Linked, PARAMETERS, is_users};
use super::words::written;
use crate::reflect::is_resource;
use naga::proc::Layouter;
use naga::valid::{GlobalUse, ModuleInfo};
use naga::{AddressSpace, ArraySize, GlobalVariable, Handle, ImageClass, ImageDimension};
use naga::{ScalarKind, ShaderStage, Span, StorageAccess, StorageFormat, Type, TypeInner};

/// `fire-shaders` has room for these.
const MAX_PARAMETER_BYTES: u32 = 1024;
const MAX_PARAMETERS: usize = 48;
const MAX_RESOURCES: usize = 12;
/// Vulkan guarantees no more.
const MAX_WRITTEN_IMAGES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum InputKind {
    Parameter,
    Buffer,
    WrittenBuffer,
    Image,
    WrittenImage,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Input {
    pub(super) name: String,
    pub(super) kind: InputKind,
    /// Of a parameter, or of a buffer's elements.
    pub(super) data: Data,
    /// Where a parameter starts, or the fewest bytes of a buffer.
    pub(super) bytes: u32,
}

/// A type that the host and a shader share.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Data {
    pub(super) rust: String,
    /// In WGSL. An array has that of its elements.
    pub(super) name: String,
    /// From one to the next in an array.
    pub(super) size: u32,
    /// The same for the type that `name` names.
    pub(super) element_size: u32,
    /// Of a struct, or of the structs in an array: name, offset and type.
    pub(super) members: Vec<(String, u32, Data)>,
}

impl Linked {
    /// Makes read-only each of the user's buffers that the program does not write, so that one
    /// declaration serves a compute program and a draw.
    pub(super) fn settle_access(&mut self, info: &ModuleInfo) -> Result<()> {
        let globals = self.module.global_variables.iter();
        let users: Vec<_> =
            globals.filter(|it| is_users(it.1.name.as_ref())).map(|it| it.0).collect();
        for handle in users {
            let writes = |(at, _): &(usize, _)| {
                info.get_entry_point(*at)[handle].intersects(GlobalUse::WRITE | GlobalUse::ATOMIC)
            };
            let writer = self.module.entry_points.iter().enumerate().find(writes);
            let (space, span) = (self.module.global_variables[handle].space, self.span_of(handle));
            match (writer.map(|(_, entry)| entry.stage), space) {
                (None, AddressSpace::Storage { .. }) => {
                    let space = AddressSpace::Storage { access: StorageAccess::LOAD };
                    self.module.global_variables.get_mut(handle).space = space;
                }
                (Some(stage), _) if stage != ShaderStage::Compute && is_resource(space) => {
                    return Err(self.error(span, "only a compute program may write this"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn span_of(&self, global: Handle<GlobalVariable>) -> Span {
        self.module.global_variables.get_span(global)
    }

    /// The user's resources and parameters, and the bytes that hold the latter.
    pub(super) fn inputs(&self) -> Result<(Vec<Input>, u32)> {
        let mut layouter = Layouter::default();
        layouter.update(self.module.to_ctx()).map_err(|it| self.fallback.error(it.to_string()))?;
        let (mut inputs, mut parameter_bytes) = (Vec::<Input>::new(), 0);
        let mut add = |input: Input, span| {
            let count = |is: fn(InputKind) -> bool| {
                inputs.iter().chain([&input]).filter(|it| is(it.kind)).count()
            };
            let fault = if inputs.iter().any(|it| it.name == input.name) {
                format!("the program has two inputs named `{}`", input.name)
            } else if count(|it| it != InputKind::Parameter) > MAX_RESOURCES {
                format!("a program may have {MAX_RESOURCES} buffers and images")
            } else if count(|it| it == InputKind::WrittenImage) > MAX_WRITTEN_IMAGES {
                format!("a program may write {MAX_WRITTEN_IMAGES} images")
            } else if count(|it| it == InputKind::Parameter) > MAX_PARAMETERS
                || input.kind == InputKind::Parameter
                    && input.bytes.saturating_add(input.data.size) > MAX_PARAMETER_BYTES
            {
                format!(
                    "a program may have {MAX_PARAMETERS} parameters, of 1 KiB in all; use a buffer"
                )
            } else {
                inputs.push(input);
                return Ok(());
            };
            Err(self.error(span, fault))
        };
        for (handle, global) in self.module.global_variables.iter() {
            if is_users(global.name.as_ref()) && is_resource(global.space) {
                let (input, span) = (self.resource(global, &layouter), self.span_of(handle));
                add(input.map_err(|fault| self.error(span, fault))?, span)?;
            } else if global.name.as_deref() == Some(PARAMETERS)
                && let TypeInner::Struct { members, span } = &self.module.types[global.ty].inner
            {
                parameter_bytes = *span;
                for member in members {
                    let name = member.name.as_deref().unwrap_or_default();
                    let (span, name) = (self.parameter_span(name), written(name).to_owned());
                    let data =
                        self.data(member.ty, &layouter).map_err(|it| self.error(span, it))?;
                    add(
                        Input { name, kind: InputKind::Parameter, data, bytes: member.offset },
                        span,
                    )?;
                }
            }
        }
        Ok((inputs, parameter_bytes))
    }

    fn resource(&self, global: &GlobalVariable, layouter: &Layouter) -> Typed<Input> {
        let name = written(global.name.as_deref().unwrap_or_default()).to_owned();
        let ty = &self.module.types[global.ty].inner;
        let kind = match (global.space, ty) {
            (AddressSpace::Storage { access: StorageAccess::LOAD }, _) => InputKind::Buffer,
            (AddressSpace::Storage { .. }, _) => InputKind::WrittenBuffer,
            (_, TypeInner::Sampler { .. }) => {
                return Err(
                    "import `linear_sampler`, `nearest_sampler` or `repeat_sampler` instead",
                );
            }
            (_, &TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class }) => {
                match class {
                    ImageClass::Sampled { kind: ScalarKind::Float, multi: false } => {
                        InputKind::Image
                    }
                    ImageClass::Storage { format: StorageFormat::Rgba16Float, access }
                        if access == StorageAccess::STORE =>
                    {
                        InputKind::WrittenImage
                    }
                    _ => return Err(IMAGES),
                }
            }
            _ => return Err(IMAGES),
        };
        let data = match *ty {
            TypeInner::Image { .. } => {
                return Ok(Input { name, kind, data: Data::default(), bytes: 0 });
            }
            TypeInner::Array { base, .. } => self.data(base, layouter)?,
            _ => self.data(global.ty, layouter)?,
        };
        Ok(Input { name, kind, data, bytes: ty.size(self.module.to_ctx()) })
    }

    fn data(&self, ty: Handle<Type>, layouter: &Layouter) -> Typed<Data> {
        let names = |kind| match kind {
            ScalarKind::Uint => ("u32", "U", "u"),
            ScalarKind::Sint => ("i32", "I", "i"),
            _ => ("f32", "", "f"),
        };
        let size = layouter[ty].to_stride();
        let plain = |rust: String, name: String| Data {
            rust,
            name,
            size,
            element_size: size,
            members: Vec::new(),
        };
        Ok(match self.module.types[ty].inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) if scalar.width == 4 => {
                plain(names(scalar.kind).0.to_owned(), names(scalar.kind).0.to_owned())
            }
            TypeInner::Vector { size, scalar } if scalar.width == 4 => {
                let ((_, prefix, suffix), size) = (names(scalar.kind), size as u32);
                plain(format!("::fire_core::glam::{prefix}Vec{size}"), format!("vec{size}{suffix}"))
            }
            TypeInner::Matrix { columns, rows, .. } if columns == rows && rows as u32 > 2 => {
                let side = rows as u32;
                plain(format!("::fire_core::glam::Mat{side}"), format!("mat{side}x{side}f"))
            }
            TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
                let base = self.data(base, layouter)?;
                Data { rust: format!("[{}; {length}]", base.rust), size, ..base }
            }
            TypeInner::Array { .. } => {
                return Err("an array of no fixed length must be a buffer of its own");
            }
            TypeInner::Struct { ref members, .. } => {
                let name = written(self.module.types[ty].name.as_deref().unwrap_or_default());
                let members = members.iter().map(|it| {
                    Ok((
                        it.name.clone().unwrap_or_default(),
                        it.offset,
                        self.data(it.ty, layouter)?,
                    ))
                });
                let members = members.collect::<Typed<_>>()?;
                Data { members, ..plain(name.to_owned(), name.to_owned()) }
            }
            _ => return Err(SHARED_TYPES),
        })
    }
}

type Typed<T> = std::result::Result<T, &'static str>;

const IMAGES: &str =
    "an image is a `texture_2d<f32>` or a `texture_storage_2d<rgba16float, write>`";
const SHARED_TYPES: &str = "Rust shares only f32, i32, u32, their vectors, mat3x3f, mat4x4f, \
    and arrays and structs of those";
