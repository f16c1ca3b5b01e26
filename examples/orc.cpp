// Runs a module's main in LLVM's ORC JIT, with gisel as the compile layer.
//
//   c++ orc.cpp $(llvm-config --cxxflags --ldflags --libs) $(pkg-config --cflags --libs gisel) -o orc
//   ./orc primes.ll

#include <gisel.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>

using namespace llvm;

// It serves one thread. For several, give each call a compiler of its own.
class GiselCompiler : public orc::IRCompileLayer::IRCompiler {
    gisel_compiler *compiler = gisel_compiler_new();

  public:
    GiselCompiler() : IRCompiler(orc::IRSymbolMapper::ManglingOptions()) {}
    ~GiselCompiler() override { gisel_compiler_free(compiler); }

    Expected<std::unique_ptr<MemoryBuffer>> operator()(Module &module) override {
        std::string bitcode;
        raw_string_ostream stream(bitcode);
        WriteBitcodeToFile(module, stream);

        gisel_object *object;
        if (gisel_error *error = gisel_compile(compiler, bitcode.data(), bitcode.size(), &object)) {
            std::string message = gisel_error_message(error);
            gisel_error_free(error);
            return createStringError("gisel: " + message);
        }
        StringRef bytes(static_cast<const char *>(gisel_object_data(object)), gisel_object_size(object));
        auto buffer = MemoryBuffer::getMemBufferCopy(bytes, module.getName());
        gisel_object_free(object);
        return buffer;
    }
};

int main(int argc, char **argv) {
    ExitOnError check;
    if (argc != 2) check(createStringError("usage: orc MODULE"));
    InitializeNativeTarget();

    auto context = std::make_unique<LLVMContext>();
    SMDiagnostic problem;
    auto module = parseIRFile(argv[1], problem, *context);
    if (!module) check(createStringError(problem.getMessage()));

    auto create_compiler = [](orc::JITTargetMachineBuilder) { return std::make_unique<GiselCompiler>(); };
    auto jit = check(orc::LLJITBuilder().setCompileFunctionCreator(create_compiler).create());
    check(jit->addIRModule(orc::ThreadSafeModule(std::move(module), std::move(context))));
    return check(jit->lookup("main")).toPtr<int (*)(int, char **)>()(argc - 1, argv + 1);
}
