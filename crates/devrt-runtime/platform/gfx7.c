// Overrides what the first AMD generation has no instruction for.

unsigned __devrt_permute(unsigned source, unsigned value) {
  unsigned result = 0;
  for (unsigned lane = 0; lane < 64; lane++) {
    unsigned held = __builtin_amdgcn_readlane(value, lane);
    result = lane == source % 64 ? held : result;
  }
  return result;
}
