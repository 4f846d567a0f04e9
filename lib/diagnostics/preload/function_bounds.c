#define _GNU_SOURCE
#include "function_bounds.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

static bool table_has_function_at(int file, const Elf64_Shdr *table, uintptr_t offset) {
  Elf64_Sym symbols[128];
  for (uint64_t done = 0; done < table->sh_size; done += sizeof symbols) {
    uint64_t left = table->sh_size - done;
    ssize_t length = pread(file, symbols, left < sizeof symbols ? left : sizeof symbols,
                           (off_t)(table->sh_offset + done));
    if (length <= 0) return false;
    for (size_t index = 0; index < (size_t)length / sizeof *symbols; index++) {
      const Elf64_Sym *symbol = &symbols[index];
      bool is_function = ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
      if (is_function && offset - symbol->st_value < symbol->st_size) return true;
    }
  }
  return false;
}

bool has_function_at(const char *module, uintptr_t offset) {
  int file = open(module, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  Elf64_Ehdr header;
  Elf64_Shdr section;
  size_t count = pread(file, &header, sizeof header, 0) == sizeof header ? header.e_shnum : 0;
  bool is_found = false;
  for (size_t index = 0; index < count && !is_found; index++) {
    off_t position = (off_t)(header.e_shoff + index * sizeof section);
    if (pread(file, &section, sizeof section, position) != sizeof section) break;
    bool has_symbols = section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM;
    is_found = has_symbols && table_has_function_at(file, &section, offset);
  }
  close(file);
  return is_found;
}
