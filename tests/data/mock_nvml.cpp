// Stands in for NVIDIA's management library, for the two cards of mock_cuda_11_4.cpp. It has only
// functions that read. The second card's power is capped.

#include <string.h>
#include <unistd.h>

#ifndef INIT_STATUS
#define INIT_STATUS 0
#endif

#define API(name, parameters, ...) extern "C" int name parameters { __VA_ARGS__; return 0; }

enum { INVALID_ARGUMENT = 2, NOT_FOUND = 6 };
struct Card { const char *address; unsigned milliwatts, clock; };
static Card cards[] = {{"0000:01:00.0", 235000, 745}, {"0000:02:00.0", 180000, 666}};
static unsigned long long readings;

API(nvmlInit_v2, (), return INIT_STATUS)
API(nvmlSystemGetDriverVersion, (char *text, unsigned length), strncpy(text, "470.256.02", length))
API(nvmlDeviceGetHandleByPciBusId_v2, (const char *address, Card **found),
    for (Card &card : cards) if (!strcmp(card.address, address)) { *found = &card; return 0; }
    return NOT_FOUND)
API(nvmlDeviceGetEnforcedPowerLimit, (Card *card, unsigned *limit), *limit = card->milliwatts)
API(nvmlDeviceGetMaxClockInfo, (Card *, int which, unsigned *mhz), *mhz = which == 2 ? 3004 : 875)
API(nvmlDeviceGetClockInfo, (Card *card, int which, unsigned *mhz), *mhz = which == 2 ? 3004 : card->clock)
API(nvmlDeviceGetTemperature, (Card *, int sensor, unsigned *celsius), if (sensor) return INVALID_ARGUMENT; *celsius = 61)
// Each reading is 200 J above the last. `bench` takes five before its first routine, and the seventh
// ends that routine's timing, which this makes long enough to be given its energy.
API(nvmlDeviceGetTotalEnergyConsumption, (Card *, unsigned long long *millijoules),
    *millijoules = 200000 * ++readings; if (readings == 7) sleep(1))
