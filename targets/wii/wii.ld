/* The program lives in cached MEM1, above the exception vectors, the loader's return stub and the system's
   globals. DOL sections start and end on 32-byte boundaries. */
ENTRY(_start)
PHDRS { text PT_LOAD FLAGS(5); data PT_LOAD FLAGS(6); }

/* The stack is the last 512 KiB of MEM1, seen through a mapping of its own with nothing below it, so that an
   overflow faults. */
__stack_bytes = 512K;
__stack_physical = 24M - __stack_bytes;
__stack_bottom = 0xb0000000;
__stack_top = __stack_bottom + __stack_bytes;
__stack_bat_lower = __stack_physical | 2;
__stack_bat_upper = __stack_bottom | (__stack_bytes / 128K - 1) << 2 | 3;
__free_end = 0x80000000 + __stack_physical;

SECTIONS {
  . = 0x80004000;
  .text : {
    __text_start = .;
    KEEP(*(.text.start))
    *(.text .text.*)
    . = ALIGN(32);
    __text_end = .;
  } :text
  .data : ALIGN(32) {
    *(.rodata .rodata.* .got2 .data .data.* .sdata .sdata.* .sdata2 .sdata2.*)
    . = ALIGN(32);
  } :data
  .bss (NOLOAD) : ALIGN(32) {
    __bss_start = .;
    *(.sbss .sbss.* .bss .bss.* COMMON)
    . = ALIGN(32);
    __bss_end = .;
    __crash_stack_bottom = .;
    . += 64K;
    __crash_stack_top = .;
    . += 64K;
    __interrupt_stack_top = .;
  } :data
  __free_start = .;
  /DISCARD/ : { *(.eh_frame .eh_frame_hdr .comment) }
}
