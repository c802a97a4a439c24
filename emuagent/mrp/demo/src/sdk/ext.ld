/* One flat image. Zeroed data is part of it, because the host allocates only the file's length. */
ENTRY(_start)
SECTIONS {
  . = 0;
  .text : { KEEP(*(.head)) *(.text*) *(.rodata*) }
  .rel.dyn : ALIGN(4) { relocations = .; *(.rel.*) relocations_end = .; }
  .data : ALIGN(8) { *(.data*) *(.got*) *(.bss*) *(COMMON) LONG(0) }
  /DISCARD/ : { *(.ARM.exidx*) *(.comment) *(.interp) }
}
