/* Three page-aligned segments back to back, linked at 0, so that every pointer already holds the
   offset that a 3DSX loader expects. */
ENTRY(_start)
EXTERN(retrohal_start)

/* The unwind tables name these, but only backtraces read the tables, and they call nothing. */
PROVIDE(__aeabi_unwind_cpp_pr0 = 0);
PROVIDE(__aeabi_unwind_cpp_pr1 = 0);

PHDRS {
    code PT_LOAD FLAGS(5);
    rodata PT_LOAD FLAGS(4);
    data PT_LOAD FLAGS(6);
}

SECTIONS {
    . = 0;
    .text : {
        KEEP(*(.start))
        *(.text .text.*)
        . = ALIGN(4);
        __code_end = .;
    } :code
    .rodata ALIGN(4K) : { *(.rodata .rodata.*) . = ALIGN(4); } :rodata
    .ARM.extab : { __unwind_start = .; *(.ARM.extab*) . = ALIGN(4); } :rodata
    .ARM.exidx : { __unwind_index = .; *(.ARM.exidx*) __unwind_end = .; } :rodata
    /* The word keeps the segment from being empty. */
    .data ALIGN(4K) : { LONG(0) *(.data .data.*) . = ALIGN(4); } :data
    .bss (NOLOAD) : ALIGN(4) {
        __bss_start = .;
        *(.bss .bss.*)
        . = ALIGN(4);
        __bss_end = .;
    } :data
}
