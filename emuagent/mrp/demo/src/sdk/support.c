// Routines that the compiler calls. The processor cannot divide.
#include "mrp.h"

// The ABI wants the quotient in r0 and the remainder in r1, which is how a 64-bit value returns.
static uint64_t pair(uint32_t quotient, uint32_t remainder) { return (uint64_t)remainder << 32 | quotient; }

uint64_t __aeabi_uidivmod(uint32_t dividend, uint32_t divisor) {
    uint32_t quotient = 0, bit = 1;
    for (; divisor != 0 && divisor <= dividend >> 1; divisor <<= 1) bit <<= 1;
    for (; bit != 0; bit >>= 1, divisor >>= 1) {
        if (dividend >= divisor) {
            dividend -= divisor;
            quotient |= bit;
        }
    }
    return pair(quotient, dividend);
}

uint64_t __aeabi_idivmod(int dividend, int divisor) {
    uint64_t both = __aeabi_uidivmod(abs(dividend), abs(divisor));
    uint32_t quotient = both, remainder = both >> 32;
    return pair((dividend ^ divisor) < 0 ? -quotient : quotient, dividend < 0 ? -remainder : remainder);
}

uint32_t __aeabi_uidiv(uint32_t dividend, uint32_t divisor) { return __aeabi_uidivmod(dividend, divisor); }
int __aeabi_idiv(int dividend, int divisor) { return __aeabi_idivmod(dividend, divisor); }

void __aeabi_memcpy(void *to, const void *from, size_t size) { memcpy(to, from, size); }
void __aeabi_memcpy4(void *to, const void *from, size_t size) { memcpy(to, from, size); }
void __aeabi_memclr(void *to, size_t size) { HOST(14, void *, void *, int, size_t)(to, 0, size); }
void __aeabi_memclr4(void *to, size_t size) { __aeabi_memclr(to, size); }
void __aeabi_memclr8(void *to, size_t size) { __aeabi_memclr(to, size); }
