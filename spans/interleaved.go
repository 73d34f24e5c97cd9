package spans

// KeyInterleavedRuns is on a [Run] that stands for several, which wrote to one log
// at the same time, and is how many. Its children are the calls that have both
// their ends in the log. Whatever else those runs did is not known.
const KeyInterleavedRuns = "tfspan.interleaved_runs"
