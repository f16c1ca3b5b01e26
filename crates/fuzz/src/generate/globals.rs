//! Global and thread-local variables, which keep their values from one round to the next.

use super::body::Body;
use super::types::Type;
use crate::configuration::Image;

impl Body<'_, '_> {
    /// Exchanges some value with that of a new variable.
    pub fn global_variable(&mut self, ty: Type) {
        let (name, configuration) = (self.new_global_name(), &self.module.configuration);
        let (is_library, has_thread_locals) =
            (configuration.shared.linking.image == Image::Shared, configuration.has_thread_locals);
        let linkage =
            self.pick(&["", "internal", "hidden", "weak", if is_library { "protected" } else { "dso_local" }]);
        let storage = match has_thread_locals {
            true => self.pick(&["thread_local", "thread_local", "thread_local(initialexec)", ""]),
            false => "",
        };
        let index = self.below(3);
        self.module.definitions += &format!("@{name} = {linkage} {storage} global [3 x {ty}] zeroinitializer\n");
        let mut address = format!("@{name}");
        if !storage.is_empty() {
            self.module.declarations.insert("declare ptr @llvm.threadlocal.address.p0(ptr)\n".into());
            address = self.register(format_args!("call ptr @llvm.threadlocal.address.p0(ptr {address})"));
        }
        let address = self.register(format_args!("getelementptr inbounds {ty}, ptr {address}, i64 {index}"));
        let (old, new) = (self.inst(ty, format_args!("load {ty}, ptr {address}")), self.operand(ty));
        self.line(format_args!("store {new}, ptr {address}"));
        self.offer(old);
    }
}
