# Exception entry. LLVM has no paired-single mnemonics, so those two instructions are spelt out.

    .macro psq_l freg, offset, base
    .long (56 << 26) | (\freg << 21) | (\base << 16) | \offset
    .endm
    .macro psq_st freg, offset, base
    .long (60 << 26) | (\freg << 21) | (\base << 16) | \offset
    .endm

# Copied to a vector, where it runs untranslated. It puts r3, the interrupted address and the interrupted
# machine state in SPRG0 to SPRG2, and goes to `target` with the vector's address in r3.
    .macro stub name, target
    .global \name
\name:
    mtsprg  0, 3
    mfsrr0  3
    mtsprg  1, 3
    mfsrr1  3
    mtsprg  2, 3
    lis     3, \target@h
    ori     3, 3, \target@l
    mtsrr0  3
    li      3, 0x3032           # floating point, machine checks, translation, recoverable
    mtsrr1  3
    li      3, 0                # the vector's address is added when this is copied
    rfi
    .endm

    .set    INTEGERS, 8
    .set    SPECIALS, INTEGERS + 13 * 4
    .set    QUANTISERS, SPECIALS + 5 * 4
    .set    FLOAT_STATUS, QUANTISERS + 8 * 4
    .set    DOUBLES, FLOAT_STATUS + 8
    .set    PAIRS, DOUBLES + 32 * 8
    .set    FRAME, (PAIRS + 32 * 8 + 15) & ~15

    .section .text.exceptions, "ax"
    .balign 4
    stub    retrohal_interrupt_stub, interrupt
    stub    retrohal_fault_stub, fault

# Compiled code preserves r13 to r31, but only the first half of a floating-point register: save all of those.
# GQR0 is always zero, which makes the paired loads and stores plain floats.
interrupt:
    lis     3, (__interrupt_stack_top - FRAME)@h
    ori     3, 3, (__interrupt_stack_top - FRAME)@l
    stw     1, 0(3)
    mr      1, 3
    mfsprg  3, 0
    .irp    r, 0,3,4,5,6,7,8,9,10,11,12
    stw     \r, INTEGERS + \r * 4(1)
    .endr
    mfcr    4
    mflr    5
    mfctr   6
    mfxer   7
    .irp    r, 4,5,6,7
    stw     \r, SPECIALS + (\r - 4) * 4(1)
    .endr
    .irp    q, 1,2,3,4,5,6,7
    mfspr   3, 912 + \q
    stw     3, QUANTISERS + \q * 4(1)
    .endr
    .irp    f, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    stfd    \f, DOUBLES + \f * 8(1)
    psq_st  \f, (PAIRS+\f*8), 1
    .endr
    mffs    0
    stfd    0, FLOAT_STATUS(1)

    bl      {dispatch}

    lfd     0, FLOAT_STATUS(1)
    mtfsf   0xff, 0
    .irp    f, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    psq_l   \f, (PAIRS+\f*8), 1
    .endr
    .irp    f, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    lfd     \f, DOUBLES + \f * 8(1)
    .endr
    .irp    q, 1,2,3,4,5,6,7
    lwz     3, QUANTISERS + \q * 4(1)
    mtspr   912 + \q, 3
    .endr
    addi    3, 1, INTEGERS + 4
    stwcx.  3, 0, 3             # an atomic update that we interrupted must start again
    .irp    r, 4,5,6,7
    lwz     \r, SPECIALS + (\r - 4) * 4(1)
    .endr
    mtcr    4
    mtlr    5
    mtctr   6
    mtxer   7
    mfsprg  3, 1
    mtsrr0  3
    mfsprg  3, 2
    mtsrr1  3
    .irp    r, 0,3,4,5,6,7,8,9,10,11,12
    lwz     \r, INTEGERS + \r * 4(1)
    .endr
    lwz     1, 0(1)
    rfi

# A fault never returns, and its own stack may be what ran out.
fault:
    mfsprg  4, 1
    mfdar   5
    mflr    6
    mr      7, 1
    lis     1, __crash_stack_top@h
    ori     1, 1, __crash_stack_top@l
    li      0, 0
    stwu    0, -16(1)
    bl      {on_fault}
