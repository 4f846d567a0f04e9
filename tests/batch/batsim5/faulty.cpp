// A scheduler's library that goes wrong in the way that its init text names.
#include <cstdint>
#include <stdexcept>
#include <string>

static std::string fault;

static uint8_t *bytes(const char *text) { return (uint8_t *)text; }

void plan(const char *moment) {
  if (fault == "throw") throw std::runtime_error("no plan");
  if (fault == moment) *(volatile int *)0 = 1;
}

extern "C" uint8_t batsim_edc_init(const uint8_t *text, uint32_t size, uint32_t *format,
                                   uint8_t **hello, uint32_t *) {
  fault.assign((const char *)text, size);
  *format = fault == "binary" ? 1 : 2;
  *hello = bytes(R"({"events":[{"event_type":"EDCHelloEvent","event":{}}]})");
  return 0;
}

extern "C" uint8_t batsim_edc_take_decisions(const uint8_t *, uint32_t, uint8_t **reply,
                                             uint32_t *) {
  plan("segfault");
  *reply = bytes(R"({"events":[{"event_type":"ForceSimulationStopEvent","event":{}}]})");
  return fault == "return" ? 7 : 0;
}

extern "C" uint8_t batsim_edc_deinit() {
  plan("deinit");
  return 0;
}
