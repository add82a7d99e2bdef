//! What a linked module says of its resources, constants, types and attributes.

use crate::link::Linked;
use anyhow::{Result, bail, ensure};
use naga::{AddressSpace, ArraySize, Binding, Expression, Handle, ImageClass, ImageDimension};
use naga::{Literal, ScalarKind, ShaderStage, StorageAccess, Type, TypeInner, VectorSize};
use std::collections::BTreeMap;

/// A module and a name in it.
pub(crate) type Origin = (String, String);

/// A buffer, texture or sampler.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Resource {
    pub(crate) origin: Origin,
    /// A `BindingKind` of `fire-shaders`, in Rust.
    pub(crate) kind: &'static str,
    pub(crate) min_size: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Member {
    pub(crate) name: String,
    /// In Rust.
    pub(crate) ty: String,
    pub(crate) offset: u32,
    pub(crate) size: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Struct {
    pub(crate) members: Vec<Member>,
    pub(crate) size: u32,
}

/// The inputs and outputs of an entry point.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Locations {
    /// A vertex shader's: name, location and number of components.
    pub(crate) attributes: Vec<(String, u32, u32)>,
    pub(crate) inputs: u32,
    pub(crate) outputs: u32,
    pub(crate) integer_outputs: u32,
}

/// Whether a variable in this space is bound.
pub(crate) fn is_resource(space: AddressSpace) -> bool {
    matches!(space, AddressSpace::Uniform | AddressSpace::Storage { .. } | AddressSpace::Handle)
}

impl Linked {
    /// In the order of the module's variables.
    pub(crate) fn resources(&self) -> Result<Vec<Resource>> {
        let globals = self.module.global_variables.iter().filter(|(_, it)| is_resource(it.space));
        globals
            .map(|(_, global)| {
                let origin = self.origin(global.name.as_ref());
                let Some((kind, min_size)) = binding_of(&self.module, global) else {
                    bail!("`{}` is of a kind that cannot be bound", origin.1);
                };
                Ok(Resource { origin, kind, min_size })
            })
            .collect()
    }

    /// The push constants, if it reads any.
    pub(crate) fn push_constants(&self) -> Result<Option<Struct>> {
        let mut globals = self.module.global_variables.iter().map(|(_, global)| global);
        let global = globals.find(|global| global.space == AddressSpace::Immediate);
        global.map(|global| self.structure(global.ty, &mut BTreeMap::new())).transpose()
    }

    /// By name, the structs that its buffers hold.
    pub(crate) fn buffer_structs(&self) -> Result<BTreeMap<String, Struct>> {
        let mut found = BTreeMap::new();
        for (_, global) in self.module.global_variables.iter() {
            let is_array =
                matches!(self.module.types[global.ty].inner, TypeInner::BindingArray { .. });
            if is_resource(global.space) && global.space != AddressSpace::Handle && !is_array {
                self.rust_type(global.ty, &mut found)?;
            }
        }
        Ok(found)
    }

    /// Each constant number that has a concrete type, with that type and its value in Rust.
    pub(crate) fn constants(&self) -> impl Iterator<Item = (Origin, (&'static str, String))> {
        self.module.constants.iter().filter_map(|(_, constant)| {
            let value = match self.module.global_expressions[constant.init] {
                Expression::Literal(Literal::U32(value)) => ("u32", value.to_string()),
                Expression::Literal(Literal::F32(value)) => ("f32", format!("{value:?}")),
                _ => return None,
            };
            Some((self.origin(constant.name.as_ref()), value))
        })
    }

    fn structure(&self, ty: Handle<Type>, found: &mut BTreeMap<String, Struct>) -> Result<Struct> {
        let TypeInner::Struct { members, span } = &self.module.types[ty].inner else {
            bail!("push constants must be a struct");
        };
        let members = members.iter().map(|member| {
            Ok(Member {
                name: member.name.clone().unwrap_or_default(),
                ty: self.rust_type(member.ty, found)?,
                offset: member.offset,
                size: self.module.types[member.ty].inner.size(self.module.to_ctx()),
            })
        });
        Ok(Struct { members: members.collect::<Result<_>>()?, size: *span })
    }

    /// The Rust type with the same layout. The structs that it needs are added to `found`.
    fn rust_type(&self, ty: Handle<Type>, found: &mut BTreeMap<String, Struct>) -> Result<String> {
        let names = |kind| match kind {
            ScalarKind::Uint => ("u32", "U"),
            ScalarKind::Sint => ("i32", "I"),
            _ => ("f32", ""),
        };
        Ok(match self.module.types[ty].inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) if scalar.width == 4 => {
                names(scalar.kind).0.to_owned()
            }
            TypeInner::Scalar(naga::Scalar::U64) | TypeInner::Atomic(naga::Scalar::U64) => {
                "u64".to_owned()
            }
            TypeInner::Vector { size, scalar } if scalar.width == 4 => {
                format!("glam::{}Vec{}", names(scalar.kind).1, size as u32)
            }
            TypeInner::Matrix { columns: VectorSize::Quad, rows: VectorSize::Quad, .. } => {
                "glam::Mat4".to_owned()
            }
            // A column of three is padded to four.
            TypeInner::Matrix { columns, rows, .. } => {
                format!("[glam::Vec{}; {}]", (rows as u32).next_power_of_two(), columns as u32)
            }
            TypeInner::Array { base, size, stride } => {
                let packed = stride == self.module.types[base].inner.size(self.module.to_ctx());
                ensure!(packed, "the elements of an array must need no padding");
                match (self.rust_type(base, found)?, size) {
                    (base, ArraySize::Constant(length)) => format!("[{base}; {length}]"),
                    (base, _) => format!("[{base}]"),
                }
            }
            TypeInner::Struct { .. } => {
                let (_, name) = self.origin(self.module.types[ty].name.as_ref());
                let structure = self.structure(ty, found)?;
                found.insert(name.clone(), structure);
                name
            }
            ref other => bail!("{other:?} has no type in Rust"),
        })
    }
}

/// One entry point of a module.
pub(crate) struct Entry<'a> {
    pub(crate) module: &'a naga::Module,
    pub(crate) entry: &'a naga::EntryPoint,
}

impl Entry<'_> {
    pub(crate) fn runs_by_sample(&self) -> bool {
        let index = Some(Binding::BuiltIn(naga::BuiltIn::SampleIndex));
        self.entry.function.arguments.iter().any(|argument| argument.binding == index)
    }

    pub(crate) fn locations(&self) -> Result<Locations> {
        let (entry, mut found) = (self.entry, Locations::default());
        for argument in &entry.function.arguments {
            for (name, location, ty) in
                self.flattened(&argument.name, &argument.binding, argument.ty)
            {
                match (entry.stage, ty) {
                    (ShaderStage::Vertex, TypeInner::Vector { size, scalar })
                        if scalar.kind == ScalarKind::Float =>
                    {
                        found.attributes.push((name, location, *size as u32));
                    }
                    (ShaderStage::Vertex, _) => bail!("`{name}` is not a vector of floats"),
                    _ => found.inputs |= 1 << location,
                }
            }
        }
        for result in entry.function.result.iter() {
            for (_, location, ty) in self.flattened(&None, &result.binding, result.ty) {
                let is_integer = ty.scalar_kind() != Some(ScalarKind::Float);
                found.outputs |= 1 << location;
                found.integer_outputs |=
                    u32::from(is_integer && entry.stage == ShaderStage::Fragment) << location;
            }
        }
        found.attributes.sort_by_key(|&(_, location, _)| location);
        Ok(found)
    }

    /// The name, location and type of an argument or result, or of each member of one.
    fn flattened(
        &self,
        name: &Option<String>,
        binding: &Option<Binding>,
        ty: Handle<Type>,
    ) -> Vec<(String, u32, &TypeInner)> {
        match (binding, &self.module.types[ty].inner) {
            (Some(Binding::Location { location, .. }), ty) => {
                vec![(name.clone().unwrap_or_default(), *location, ty)]
            }
            (None, TypeInner::Struct { members, .. }) => {
                members.iter().flat_map(|it| self.flattened(&it.name, &it.binding, it.ty)).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The kind of a variable's binding, and a buffer's fewest bytes.
pub(crate) fn binding_of(
    module: &naga::Module,
    global: &naga::GlobalVariable,
) -> Option<(&'static str, u32)> {
    match &module.types[global.ty].inner {
        TypeInner::BindingArray { base, .. } => {
            match binding_kind(global.space, &module.types[*base].inner)? {
                "Storage" => Some(("StorageArray", 0)),
                "Texture(Flat)" => Some(("TextureArray", 0)),
                "Sampler" => Some(("SamplerArray", 0)),
                _ => None,
            }
        }
        ty if global.space == AddressSpace::Handle => Some((binding_kind(global.space, ty)?, 0)),
        ty => Some((binding_kind(global.space, ty)?, ty.size(module.to_ctx()))),
    }
}

pub(crate) fn binding_kind(space: AddressSpace, ty: &TypeInner) -> Option<&'static str> {
    use ImageClass::{Depth, Sampled, Storage};
    use ImageDimension::{Cube, D2};
    use ScalarKind::{Float, Uint};
    Some(match (space, ty) {
        (AddressSpace::Uniform, _) => "Uniform",
        (AddressSpace::Storage { access: StorageAccess::LOAD }, _) => "Storage",
        (AddressSpace::Storage { .. }, _) => "WritableStorage",
        (_, TypeInner::Sampler { comparison: false }) => "Sampler",
        (_, TypeInner::Sampler { comparison: true }) => "ComparisonSampler",
        (_, &TypeInner::Image { dim, arrayed, class }) => match (dim, arrayed, class) {
            (D2, false, Sampled { kind: Float, multi: false }) => "Texture(Flat)",
            (D2, false, Sampled { kind: Float, multi: true }) => "Texture(Multisampled)",
            (D2, false, Sampled { kind: Uint, multi: false }) => "Texture(Integer)",
            (Cube, false, Sampled { kind: Float, multi: false }) => "Texture(Cube)",
            (D2, false, Depth { multi: false }) => "Texture(Depth)",
            (D2, false, Depth { multi: true }) => "Texture(MultisampledDepth)",
            (D2, true, Depth { multi: false }) => "Texture(DepthArray)",
            (D2, false, Storage { .. }) => "StorageTexture",
            _ => return None,
        },
        _ => return None,
    })
}
