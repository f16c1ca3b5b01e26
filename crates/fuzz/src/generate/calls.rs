//! Calls of further generated functions, with many parameters and with structures as results.

use super::body::{Body, Value, list};
use super::types::Type;

struct Signature {
    convention: &'static str,
    /// Each with its attribute.
    parameters: Vec<(Type, &'static str)>,
    fields: Vec<Type>,
}

impl Signature {
    fn result(&self) -> String {
        if let [only] = self.fields[..] { only.to_string() } else { format!("{{ {} }}", list(&self.fields)) }
    }

    /// What follows the two buffers in a list of parameters or arguments.
    fn spell(&self, values: &[Value]) -> String {
        self.parameters
            .iter()
            .zip(values)
            .map(|((ty, attribute), value)| format!(", {ty} {attribute}{}", value.name))
            .collect()
    }
}

impl Body<'_, '_> {
    pub fn call(&mut self) {
        let (count, results) = (self.pick(&[0, 1, 2, 3, 5, 7, 10, 14]), self.pick(&[1, 1, 1, 2, 3, 5]));
        let parameters = (0..count).map(|_| {
            let ty = if self.chance(75) { self.palette_type() } else { Type::int(self.pick(&[1, 8, 16, 64, 128])) };
            let may_extend = ty.lanes.is_none() && !ty.is_float() && ty.width() < 32;
            (ty, if may_extend { self.pick(&["", "zeroext ", "signext "]) } else { "" })
        });
        let signature = Signature {
            parameters: parameters.collect(),
            fields: (0..results).map(|_| self.palette_type()).collect(),
            convention: self.pick(&["", "", "fastcc "]),
        };
        let (returned, result) = (self.call_new_function("", &signature), signature.result());
        for (index, &ty) in signature.fields.iter().enumerate() {
            let name = match results {
                1 => returned.clone(),
                _ => self.register(format_args!("extractvalue {result} {returned}, {index}")),
            };
            self.offer(Value { ty, name });
        }
    }

    fn call_new_function(&mut self, marker: &str, signature: &Signature) -> String {
        let (name, Signature { convention, parameters, .. }) = (self.define_function(signature), signature);
        let arguments: Vec<_> = self.scope(|body| parameters.iter().map(|&(ty, _)| body.operand(ty)).collect());
        let (result, arguments) = (signature.result(), signature.spell(&arguments));
        self.register(format_args!("{marker}call {convention}{result} @{name}(ptr %in, ptr %out{arguments})"))
    }

    fn define_function(&mut self, signature: &Signature) -> String {
        let (name, depth, result) = (self.new_global_name(), self.depth, signature.result());
        let mut callee = Body::new(self.module);
        callee.depth = depth + 1;
        let parameters: Vec<_> =
            signature.parameters.iter().map(|&(ty, _)| Value { ty, name: callee.new_name("%p") }).collect();
        let returned = if depth < 3 && callee.chance(25) {
            parameters.iter().for_each(|parameter| callee.offer(parameter.clone()));
            let marker = callee.pick(&["tail ", "musttail "]);
            callee.call_new_function(marker, signature)
        } else {
            callee.scope(|body| {
                parameters.iter().for_each(|parameter| body.offer(parameter.clone()));
                let count = body.below(3);
                body.steps(count);
                body.make_result(signature)
            })
        };
        let head = format!("internal {}{result}", signature.convention);
        callee.finish(&head, &name, &signature.spell(&parameters), &format!("ret {result} {returned}"));
        name
    }

    fn make_result(&mut self, signature: &Signature) -> String {
        if let [only] = signature.fields[..] {
            return self.operand(only).name;
        }
        signature.fields.iter().enumerate().fold("poison".into(), |whole, (index, &ty)| {
            let field = self.operand(ty);
            self.register(format_args!("insertvalue {} {whole}, {field}, {index}", signature.result()))
        })
    }
}
