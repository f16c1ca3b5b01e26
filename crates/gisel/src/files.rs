//! Compiles a module to a file: an object, assembly text or MIR text.

use gisel_codegen::{Relocation, inline_asm};
use gisel_emit::{Code, Object, SectionOptions};
use gisel_mir::text::{MirFile, MirFunction};
use gisel_mir::{Function, Module, Unsupported};

use crate::compiler::{Output, Product, code_of};
use crate::pipeline::{Pass, relocation};
use crate::targets::{Backend, Triple};
use crate::{Compiler, Error, ErrorKind, RelocationModel, local_aliases};

impl Compiler {
    /// Compiles bitcode or textual IR to a relocatable ELF object.
    pub fn object(&mut self, ir: &[u8]) -> Result<Vec<u8>, Error> {
        self.compile_ir(ir, Output::Object)
    }

    /// Compiles bitcode or textual IR to assembly text.
    pub fn assembly(&mut self, ir: &[u8]) -> Result<String, Error> {
        String::from_utf8(self.compile_ir(ir, Output::Assembly)?)
            .map_err(|error| Error::new(ErrorKind::Internal, error))
    }

    pub(crate) fn compile_ir(&mut self, ir: &[u8], output: Output) -> Result<Vec<u8>, Error> {
        let mut input = self.read(ir)?;
        let triple @ Triple { target, .. } = self.triple_for(&input.module)?;
        self.prepare(&mut input.module, target, output);
        let products = self.compile_bodies(&mut input, triple, output)?;
        let Output::Mir(types) = output else { return self.write(&mut input.module, target, products, output) };
        let functions = mir_of(products).map(|func| MirFunction { func, carried: Default::default() }).collect();
        // Only the IR can say what the variables hold.
        let embedded_ir = str::from_utf8(ir).ok().map(|text| text.lines().map(|line| format!("  {line}\n")).collect());
        Ok(MirFile { embedded_ir, module: input.module, functions }.print(types).into_bytes())
    }

    /// Compiles to an object in an empty file, as the last work of a process: what it would take long to free stays.
    /// The inner result is the file's.
    #[cfg(feature = "cli")]
    pub(crate) fn write_last_object(
        &mut self,
        ir: Vec<u8>,
        file: &std::fs::File,
    ) -> Result<std::io::Result<()>, Error> {
        let mut input = self.read(&ir)?;
        let triple @ Triple { target, .. } = self.triple_for(&input.module)?;
        self.prepare(&mut input.module, target, Output::Object);
        let products = self.compile_bodies(&mut input, triple, Output::Object)?;
        let module = Box::leak(Box::new(input.into_module()));
        drop(ir);
        let functions = Box::leak(Box::new(code_of(products)));
        self.place(module, target, functions, Output::Object, |object| {
            gisel_emit::write_elf_to(&std::mem::ManuallyDrop::new(object), file)
        })
    }

    #[cfg(feature = "cli")]
    pub(crate) fn compile_mir(&mut self, mir: &[u8], output: Output) -> Result<Vec<u8>, Error> {
        use gisel_mir::{Isa, text};
        use gisel_reader::Input;

        use crate::compiler::Source;

        self.report.warnings.clear();
        let mir = str::from_utf8(mir).map_err(Error::input)?;
        let module = match text::embedded_ir(mir) {
            Some(ir) => Input::read(ir.as_bytes()).map_err(Error::reading)?.module,
            None => Module::default(),
        };
        let triple @ Triple { target, .. } = self.triple_for(&module)?;
        // Where only generic passes run, another compiler's instructions may have the names of the target's.
        let asks_target = [Pass::StackProtector, Pass::PromoteLocals].into_iter().any(|pass| self.plan.runs(pass));
        let is_own = asks_target || self.plan.touches_target_instructions() || text::has_extensions(mir);
        let isa = if is_own { target.isa() } else { Isa::GENERIC };
        let mut file = MirFile::parse_with_module(mir, isa, module).map_err(Error::input)?;
        self.prepare(&mut file.module, target, output);
        let (products, _) = self.compile_functions(&Source::Mir(&file), triple, output)?;
        let Output::Mir(types) = output else { return self.write(&mut file.module, target, products, output) };
        file.functions.iter_mut().zip(mir_of(products)).for_each(|(function, func)| function.func = func);
        Ok(file.print(types).into_bytes())
    }

    /// Adds to the module what the options mean for its object.
    fn prepare(&self, module: &mut Module, target: &dyn Backend, output: Output) {
        if self.plan.runs(Pass::Emit) && relocation(module, &self.options, output) == Relocation::Library {
            local_aliases::add(module);
        }
        let syntax = target.dialect().other_syntax().filter(|_| self.options.assembly.other_syntax);
        if let Some((enter, leave)) = syntax.filter(|_| !module.assembly.is_empty()) {
            module.assembly = format!("{enter}\n{}{leave}\n", module.assembly);
        }
    }

    fn write(
        &mut self,
        module: &mut Module,
        target: &dyn Backend,
        products: Vec<Product>,
        output: Output,
    ) -> Result<Vec<u8>, Error> {
        self.place(module, target, &mut code_of(products), output, |object| match output {
            Output::Object => gisel_emit::write_elf(&object),
            Output::Assembly => gisel_emit::write_assembly(&object).map(String::into_bytes),
            Output::Mir(_) | Output::Memory | Output::Nothing => Ok(Vec::new()),
        })
    }

    /// Places the code and data in an object, and gives that to `write`.
    fn place<T>(
        &mut self,
        module: &mut Module,
        target: &dyn Backend,
        functions: &mut Vec<Code>,
        output: Output,
        write: impl FnOnce(Object) -> Result<T, Unsupported>,
    ) -> Result<T, Error> {
        let sections = SectionOptions {
            function_sections: self.options.function_sections,
            data_sections: self.options.data_sections,
            address_significance: self.options.address_significance,
            anonymous: self.options.anonymous,
            zeros_in_data: self.options.zeros_in_data,
            position_independent: self.options.relocation_model == RelocationModel::Pic,
        };
        let write = || {
            let declared_types = inline_asm::link(
                target,
                module,
                functions,
                &self.options.assembly.include_folders,
                output == Output::Assembly,
            )?;
            let mut object = Object::new(module, functions, target.format(), sections)?;
            object.declared_types = declared_types;
            object.add_debug_info(&self.options.debug, output == Output::Assembly);
            let is_split = self.options.debug.keeps_split_apart && output == Output::Object;
            self.split_file = is_split.then(|| gisel_emit::write_split_file(&object)).transpose()?;
            write(object)
        };
        self.report.time(Pass::WriteObject, write).map_err(Error::unsupported)
    }
}

fn mir_of(products: Vec<Product>) -> impl Iterator<Item = Function> {
    products.into_iter().filter_map(|product| if let Product::Mir(func) = product { Some(*func) } else { None })
}
