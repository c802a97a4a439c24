// Runs single instructions on Unicorn's ARM926, for oracle_test.go.
//
// Standard input is the memory image and then any number of steps; standard output is an outcome
// for each step. Every step starts from the same image. All words are in the host's byte order.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unicorn/unicorn.h>

enum { MEMORY_WORDS = 0x1000, CODE_BYTES = 0x1000, MAX_CHANGES = 16, PC = 15, THUMB_BIT = 5 };
enum { EXECUTED, UNDEFINED, STRAY_STORE, INCOMPARABLE };

struct step {
  uint32_t r[16], cpsr, instruction;
};

struct outcome {
  uint32_t r[16], cpsr, status;
  struct {
    uint32_t address, value;
  } changes[MAX_CHANGES];
};

static const int registers[16] = {
    UC_ARM_REG_R0,  UC_ARM_REG_R1, UC_ARM_REG_R2,  UC_ARM_REG_R3,  UC_ARM_REG_R4, UC_ARM_REG_R5,
    UC_ARM_REG_R6,  UC_ARM_REG_R7, UC_ARM_REG_R8,  UC_ARM_REG_R9,  UC_ARM_REG_R10, UC_ARM_REG_R11,
    UC_ARM_REG_R12, UC_ARM_REG_SP, UC_ARM_REG_LR, UC_ARM_REG_PC,
};

static uint32_t image[MEMORY_WORDS];
static _Alignas(4096) uint32_t memory[MEMORY_WORDS];
static bool unaligned;

static void check(uc_err err) {
  if (err != UC_ERR_OK) {
    fprintf(stderr, "unicorn: %s\n", uc_strerror(err));
    exit(1);
  }
}

static void note_access(uc_engine *uc, uc_mem_type type, uint64_t address, int size, int64_t value,
                        void *unused) {
  unaligned |= address % size != 0;
}

static uint32_t classify(uc_err err) {
  // Unicorn does not follow the ARMv5 rules for unaligned addresses.
  if (unaligned) return INCOMPARABLE;
  switch (err) {
  case UC_ERR_OK:
  case UC_ERR_FETCH_UNMAPPED: // it looks at the target of a jump before it stops
  case UC_ERR_FETCH_PROT:
    return EXECUTED;
  case UC_ERR_INSN_INVALID:
  case UC_ERR_EXCEPTION:
    return UNDEFINED;
  case UC_ERR_WRITE_UNMAPPED:
    return STRAY_STORE;
  default:
    return INCOMPARABLE;
  }
}

static struct outcome run(uc_engine *uc, const struct step *step) {
  uint64_t pc = step->r[PC];
  char *code = (char *)memory + pc;
  memcpy(code, &step->instruction, 4);
  check(uc_ctl_remove_cache(uc, pc, pc + 4));
  check(uc_reg_write(uc, UC_ARM_REG_CPSR, &step->cpsr));
  for (int i = 0; i < PC; i++) check(uc_reg_write(uc, registers[i], &step->r[i]));

  unaligned = false;
  uc_err err = uc_emu_start(uc, pc | (step->cpsr >> THUMB_BIT & 1), pc + 4, 0, 1);

  struct outcome outcome = {.status = classify(err)};
  for (int i = 0; i <= PC; i++) check(uc_reg_read(uc, registers[i], &outcome.r[i]));
  check(uc_reg_read(uc, UC_ARM_REG_CPSR, &outcome.cpsr));
  memcpy(code, (char *)image + pc, 4);
  if (memcmp(memory, image, sizeof image) != 0) {
    for (int i = 0, n = 0; i < MEMORY_WORDS && n < MAX_CHANGES; i++) {
      if (memory[i] != image[i]) {
        outcome.changes[n].address = 4 * i;
        outcome.changes[n++].value = memory[i];
      }
    }
    memcpy(memory, image, sizeof image);
  }
  return outcome;
}

int main(void) {
  if (fread(image, sizeof image, 1, stdin) != 1) return 1;
  memcpy(memory, image, sizeof image);

  uc_engine *uc;
  uc_hook hook;
  check(uc_open(UC_ARCH_ARM, UC_MODE_ARM, &uc));
  check(uc_ctl_set_cpu_model(uc, UC_CPU_ARM_926));
  check(uc_mem_map_ptr(uc, 0, CODE_BYTES, UC_PROT_READ | UC_PROT_EXEC, memory));
  check(uc_mem_map_ptr(uc, CODE_BYTES, sizeof memory - CODE_BYTES, UC_PROT_READ | UC_PROT_WRITE,
                       (char *)memory + CODE_BYTES));
  check(uc_hook_add(uc, &hook, UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE, note_access, NULL, 1, 0));

  struct step step;
  while (fread(&step, sizeof step, 1, stdin) == 1) {
    struct outcome outcome = run(uc, &step);
    if (fwrite(&outcome, sizeof outcome, 1, stdout) != 1) return 1;
  }
  return 0;
}
