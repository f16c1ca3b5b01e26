// One intrinsic of each shape, against plain C, in functions that sign their return address.
// flags: -march=armv8.2-a+crypto+dotprod+crc -mbranch-protection=standard

#include <arm_acle.h>
#include <arm_neon.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : exit(__LINE__))
#define EACH(count) for (int i = 0; i < (count); i++)

uint8_t bytes[64], out[64];

int main(void) {
    EACH(64) bytes[i] = 250 - 7 * i;
    __asm__ volatile("" ::: "memory");
    uint8x16_t a = vld1q_u8(bytes), b = vld1q_u8(bytes + 16);
    EACH(16) CHECK(vrhaddq_u8(a, b)[i] == (bytes[i] + bytes[16 + i] + 1) / 2);
    EACH(8) CHECK(vpmaxq_u8(a, b)[i] == bytes[2 * i] && vpaddlq_u8(a)[i] == bytes[2 * i] + bytes[2 * i + 1]);
    CHECK(vmaxvq_u8(a) == 250 && vminvq_s8((int8x16_t)a) == -111 && vaddlvq_u8(a) == 3160 && vaddvq_u8(a) == 3160 % 256);
    EACH(8) CHECK(vqrshrn_n_u16((uint16x8_t)a, 8)[i] == bytes[2 * i + 1] + 1);
    EACH(16) CHECK(vsriq_n_u8(a, b, 3)[i] == ((bytes[i] & 0xE0) | bytes[16 + i] >> 3));
    CHECK(vdotq_u32(vdupq_n_u32(1), a, vdupq_n_u8(2))[0] == 1 + 2 * (250 + 243 + 236 + 229));

    uint8x16x3_t planes = vld3q_u8(bytes);
    EACH(48) CHECK(planes.val[i % 3][i / 3] == bytes[i]);
    vst2q_u8(out, ((uint8x16x2_t){{b, a}}));
    EACH(32) CHECK(out[i] == bytes[i / 2 + (i % 2 ? 0 : 16)]);
    uint8x16x2_t pair = vld2q_lane_u8(bytes + 40, ((uint8x16x2_t){{a, b}}), 9);
    CHECK(pair.val[0][9] == bytes[40] && pair.val[1][9] == bytes[41] && pair.val[1][8] == bytes[24]);
    EACH(16) CHECK(vqtbl2q_u8(((uint8x16x2_t){{a, b}}), a >> 3)[i] == bytes[bytes[i] >> 3]);

    CHECK(vqaddd_s64(INT64_MAX - 1, bytes[0]) == INT64_MAX && vcvtns_s32_f32(bytes[0] / 100.0f) == 2);
    CHECK(vmull_p64(bytes[0], 3) == (250 ^ 500) && __crc32cb(0, bytes[0] - 249) == 0xF26B8303);
    CHECK(vaeseq_u8(a, a)[5] == 0x63);
    return 0;
}
