# The entry point. It trusts nothing that the loader left in the processor.

    .set    HID0, 1008
    .set    HID2, 920
    .set    HID4, 1011
    .set    L2CR, 1017
    .set    GQR0, 912
    .set    IBAT0, 528
    .set    DBAT0, 536
    .set    IBAT4, 560
    .set    DBAT4, 568
    .set    CACHED, 0x02        # read and write
    .set    UNCACHED, 0x2a      # read and write, cache-inhibited, guarded

    .macro  load reg, value
    lis     \reg, (\value)@h
    ori     \reg, \reg, (\value)@l
    .endm

    .macro  set spr, value
    load    3, \value
    mtspr   \spr, 3
    .endm

    .macro  map bat, virtual, physical, megabytes, access
    set     (\bat+1), (\physical|\access)
    set     \bat, (\virtual|((\megabytes*8-1)<<2)|3)
    .endm

    .section .text.start, "ax"
    .global _start
_start:
    b       1f
header:                         # `retrohal_wii::Boot`
    .ascii  "_arg"
    .space  8 * 4

    # Mappings and caches can only be changed safely with translation off.
1:  load    3, (untranslated-0x80000000)
    mtsrr0  3
    li      3, 0x3002           # floating point, machine checks, recoverable
    mtsrr1  3
    rfi

untranslated:
    li      0, 0
    set     HID0, 0x00110e64    # level 1 caches off and emptied; branch prediction on; no speculative loads
    isync
    sync
    mtspr   L2CR, 0
    sync
    set     HID2, 0xa0000000    # paired singles and quantised loads
    # Eight BATs of each kind. Dolphin takes a DOL for a GameCube's unless it finds this write.
    set     HID4, 0x83900000
    isync

    set     L2CR, 0x00200000    # empty the level 2 cache
2:  mfspr   3, L2CR
    andi.   3, 3, 1
    bne     2b
    set     L2CR, 0x80000000    # and turn it on

    .irp    n, 0,1,2,3
    mtspr   IBAT0 + 2 * \n, 0
    mtspr   DBAT0 + 2 * \n, 0
    mtspr   IBAT4 + 2 * \n, 0
    mtspr   DBAT4 + 2 * \n, 0
    .endr
    # There is no page table: with these segments, whatever no BAT maps is a fault.
    lis     3, 0x8000
    .irp    n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    mtsr    \n, 3
    .endr
    map     IBAT0, 0x80000000, 0x00000000, 32, CACHED
    map     DBAT0, 0x80000000, 0x00000000, 32, CACHED
    map     (DBAT0+2), 0xc0000000, 0x00000000, 256, UNCACHED
    map     DBAT4, 0x90000000, 0x10000000, 64, CACHED
    map     (DBAT4+2), 0xd0000000, 0x10000000, 64, UNCACHED
    set     (DBAT0+5), __stack_bat_lower
    set     (DBAT0+4), __stack_bat_upper

    .irp    n, 0,1,2,3,4,5,6,7
    mtspr   GQR0 + \n, 0
    .endr
    set     (GQR0+5), 0x00070007 # loads and stores of i16, for sound
    .irp    counter, 952,953,954,956,957,958
    mtspr   \counter, 0         # the performance monitor
    .endr
    sync
    set     HID0, 0x0011c264    # level 1 caches on
    isync

    load    3, translated
    mtsrr0  3
    li      3, 0x3032           # as before, with translation
    mtsrr1  3
    rfi

translated:
    load    1, __stack_top
    stwu    0, -16(1)           # a null frame ends backtraces
    stw     0, 4(1)
    lfd     0, 0(1)
    mtfsf   0xff, 0             # IEEE arithmetic, rounding to nearest, no traps

    load    3, __bss_start
    load    4, __bss_end
3:  cmplw   3, 4
    bge     4f
    stw     0, 0(3)
    addi    3, 3, 4
    b       3b

4:  load    3, header
    load    4, __free_start
    load    5, __free_end
    bl      {enter}
