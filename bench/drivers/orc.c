// LLVM's side of jit.py: the same measure as crates/gisel/examples/latency.rs, with one LLJIT for all the loads.

#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void check(LLVMErrorRef error) {
    if (error) {
        fprintf(stderr, "%s\n", LLVMGetErrorMessage(error));
        exit(1);
    }
}

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static LLVMOrcLLJITRef create_jit(LLVMCodeGenOptLevel level) {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    char *triple = LLVMGetDefaultTargetTriple(), *message;
    LLVMTargetRef target;
    if (LLVMGetTargetFromTriple(triple, &target, &message)) exit(1);
    LLVMTargetMachineRef machine =
        LLVMCreateTargetMachine(target, triple, "", "", level, LLVMRelocPIC, LLVMCodeModelSmall);
    LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
    LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(builder,
                                                  LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(machine));
    LLVMOrcLLJITRef jit;
    check(LLVMOrcCreateLLJIT(&jit, builder));
    return jit;
}

int main(int argc, char **argv) {
    LLVMMemoryBufferRef bitcode;
    char *message;
    if (argc != 4 || LLVMCreateMemoryBufferWithContentsOfFile(argv[1], &bitcode, &message)) return 1;
    LLVMOrcLLJITRef jit = create_jit(strcmp(argv[2], "O0") ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone);
    // One context serves every module, which is the faster way.
    LLVMContextRef context = LLVMContextCreate();
    LLVMOrcThreadSafeContextRef shared = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(context);
    int count = atoi(argv[3]);
    double *times = calloc(count, sizeof *times);
    long result = 0;
    for (int i = 0; i < count; i++) {
        double start = microseconds();
        LLVMModuleRef module;
        if (LLVMParseBitcodeInContext2(context, bitcode, &module)) return 1;
        LLVMOrcResourceTrackerRef tracker = LLVMOrcJITDylibCreateResourceTracker(LLVMOrcLLJITGetMainJITDylib(jit));
        check(LLVMOrcLLJITAddLLVMIRModuleWithRT(jit, tracker, LLVMOrcCreateNewThreadSafeModule(module, shared)));
        LLVMOrcExecutorAddress subject;
        check(LLVMOrcLLJITLookup(jit, &subject, "subject"));
        times[i] = microseconds() - start;
        result = ((long (*)(long, long))subject)(12345, 10);
        check(LLVMOrcResourceTrackerRemove(tracker));
        LLVMOrcReleaseResourceTracker(tracker);
    }
    qsort(times, count, sizeof *times, ascending);
    printf("%.1f %ld\n", times[count / 2], result);
}
