//! Rust counterparts of the WGSL structs and scalar constants named by `//# share`.
//!
//! The Rust struct holds `f64` wherever the WGSL has `real` or `Wide`, and encodes itself at the
//! offsets that naga gives for either precision. Members may be scalars, atomics, vectors, arrays
//! of fixed length and other shared structs.

use std::collections::BTreeMap;
use std::fmt::Write;

use marsilea_shader::{Library, directives, validate};
use naga::{ArraySize, Expression, Handle, Literal, Module, Scalar, ScalarKind, Type, TypeInner};

use crate::output::Result;

/// One type as it is in the f64 module and in the f32 module.
#[derive(Clone, Copy)]
struct TypePair<'a> {
    modules: &'a [Module; 2],
    types: [Handle<Type>; 2],
}

/// A module for each top folder whose files share anything.
pub fn generate(library: Library, files: &[(&str, &str)]) -> Result<String> {
    let mut folders: BTreeMap<&str, String> = BTreeMap::new();
    for (file, text) in files {
        if let Some(code) = shared_by(library, file, text)? {
            let folder = file.split('/').next().unwrap_or(file);
            *folders.entry(folder).or_default() += &code;
        }
    }
    let module =
        |(folder, code)| format!("pub mod {folder} {{ use marsilea_shader::*;\n{code}}}\n");
    Ok(folders.into_iter().map(module).collect())
}

/// The code for the structs that one file shares, if it shares any.
fn shared_by(library: Library, file: &str, text: &str) -> Result<Option<String>> {
    let names: Vec<&str> = directives(text)
        .filter(|(_, verb, _)| *verb == "share")
        .flat_map(|(_, _, names)| names.split_whitespace())
        .collect();
    if names.is_empty() {
        return Ok(None);
    }
    let variants = library.variants(file)?;
    let module = |precision: &str| -> Result<Module> {
        let chosen = ("precision".to_owned(), precision.to_owned());
        let source = variants.iter().find(|each| each.choices.contains(&chosen));
        Ok(validate(source.unwrap_or(&variants[0]))?.0)
    };
    let modules = [module("f64")?, module("f32")?];

    let mut code = String::new();
    for name in names {
        if let Some((ty, value)) = constant(&modules[0], name) {
            writeln!(code, "pub const {name}: {ty} = {value};")?;
            continue;
        }
        let find = |module: &Module| {
            let mut types = module.types.iter();
            let found = types.find(|(_, ty)| ty.name.as_deref() == Some(name));
            let missing = || format!("shaders/{file}.wgsl shares `{name}`, which it lacks");
            found.map(|(handle, _)| handle).ok_or_else(missing)
        };
        let pair = TypePair {
            modules: &modules,
            types: [find(&modules[0])?, find(&modules[1])?],
        };
        write_struct(name, pair, &mut code)?;
    }
    Ok(Some(code))
}

/// The Rust type and value of a scalar constant.
fn constant(module: &Module, name: &str) -> Option<(&'static str, String)> {
    let mut constants = module.constants.iter();
    let (_, constant) = constants.find(|(_, each)| each.name.as_deref() == Some(name))?;
    match module.global_expressions[constant.init] {
        Expression::Literal(Literal::U32(value)) => Some(("u32", value.to_string())),
        Expression::Literal(Literal::I32(value)) => Some(("i32", value.to_string())),
        Expression::Literal(Literal::F32(value)) => Some(("f32", format!("{value:?}"))),
        Expression::Literal(Literal::F64(value)) => Some(("f64", format!("{value:?}"))),
        _ => None,
    }
}

fn write_struct(name: &str, pair: TypePair, code: &mut String) -> Result<()> {
    let [
        TypeInner::Struct {
            members: members64,
            span: size64,
        },
        TypeInner::Struct {
            members: members32,
            span: size32,
        },
    ] = pair.inner()
    else {
        return Err(format!("`{name}` is shared but is no struct").into());
    };
    let (mut fields, mut encode, mut decode) = (String::new(), String::new(), String::new());
    for (member64, member32) in members64.iter().zip(members32) {
        let field = member64.name.as_deref().unwrap_or_default();
        let (element, value) = pair
            .with([member64.ty, member32.ty])
            .rust_types()
            .ok_or_else(|| format!("`{name}.{field}` has a type that cannot be shared"))?;
        let at = format!("precision.pick({}, {})", member64.offset, member32.offset);
        writeln!(fields, "pub {field}: {value},")?;
        writeln!(
            encode,
            "<{element}>::encode(&value.{field}, precision, &mut bytes[{at}..]);"
        )?;
        writeln!(
            decode,
            "{field}: <{element}>::decode(precision, &bytes[{at}..]),"
        )?;
    }
    write!(
        code,
        "#[derive(Clone, Copy, Debug, PartialEq)]
        pub struct {name} {{ {fields} }}
        impl Element for {name} {{
            type Value = Self;
            #[inline]
            fn size(precision: Precision) -> usize {{ precision.pick({size64}, {size32}) }}
            #[inline]
            fn encode(value: &Self, precision: Precision, bytes: &mut [u8]) {{ {encode} }}
            #[inline]
            fn decode(precision: Precision, bytes: &[u8]) -> Self {{ Self {{ {decode} }} }}
        }}\n"
    )?;
    Ok(())
}

impl<'a> TypePair<'a> {
    fn with(self, types: [Handle<Type>; 2]) -> Self {
        Self { types, ..self }
    }

    fn inner(self) -> [&'a TypeInner; 2] {
        [0, 1].map(|side| &self.modules[side].types[self.types[side]].inner)
    }

    /// The `Element` that encodes this type, and its value on the host.
    fn rust_types(self) -> Option<(String, String)> {
        let repeat = |(element, value): (String, String), count: u32| {
            (
                format!("[{element}; {count}]"),
                format!("[{value}; {count}]"),
            )
        };
        match self.inner() {
            [&TypeInner::Scalar(first), &TypeInner::Scalar(second)] => scalar_types(first, second),
            [&TypeInner::Atomic(first), &TypeInner::Atomic(second)] => scalar_types(first, second),
            // `Wide`: the bits of an f64, held in two words where the device has no f64.
            [TypeInner::Scalar(Scalar::F64), TypeInner::Vector { .. }] => {
                scalar_types(Scalar::F64, Scalar::F64)
            }
            [
                &TypeInner::Vector { size, scalar },
                &TypeInner::Vector { scalar: second, .. },
            ] => Some(repeat(scalar_types(scalar, second)?, size as u32)),
            [
                &TypeInner::Array {
                    base,
                    size: ArraySize::Constant(count),
                    stride,
                },
                &TypeInner::Array { base: second, .. },
            ] => {
                let item = self.with([base, second]);
                let packed = item.inner()[0].size(self.modules[0].to_ctx()) == stride;
                packed.then_some(repeat(item.rust_types()?, count.get()))
            }
            [TypeInner::Struct { .. }, _] => {
                let name = self.modules[0].types[self.types[0]].name.clone()?;
                Some((name.clone(), name))
            }
            _ => None,
        }
    }
}

fn scalar_types(first: Scalar, second: Scalar) -> Option<(String, String)> {
    let (element, value) = match (first.kind, first.width, second.width) {
        (ScalarKind::Float, 8, 4) => ("Real", "f64"),
        (ScalarKind::Float, 8, 8) => ("f64", "f64"),
        (ScalarKind::Float, 4, 4) => ("f32", "f32"),
        (ScalarKind::Sint, 4, 4) => ("i32", "i32"),
        (ScalarKind::Uint, 4, 4) => ("u32", "u32"),
        _ => return None,
    };
    Some((element.to_owned(), value.to_owned()))
}
