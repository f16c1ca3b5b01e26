use crate::{Records, pool::Val, store::Store, types::Type};
impl Store {
    pub fn show(&self, _: Val) -> String {
        String::new()
    }
    pub fn show_type(&self, _: Type) -> String {
        String::new()
    }
}
impl Records {
    /// Writes what `llvm-tblgen -print-records` does.
    pub fn print(&self, _out: &mut dyn std::io::Write) -> std::io::Result<()> {
        Ok(())
    }
    /// Writes what `llvm-tblgen -dump-json` does.
    pub fn dump_json(&self, _out: &mut dyn std::io::Write) -> std::io::Result<()> {
        Ok(())
    }
}
