package record

// A Flaw is something that was wrong with the log, and is not wrong with its
// records unless its kind says so.
type Flaw struct {
	Kind FlawKind
	Size int64 // a number of lines or of nanoseconds, where the kind has one
}

// FlawKind says what was wrong.
type FlawKind uint8

// The flaws.
const (
	Repeated    FlawKind = iota // Size lines were copies of earlier ones, and are left out
	SetBack                     // the clock went back by Size, which is added to later times
	Stray                       // Size records were far too early, and have the time of the one before
	HourAssumed                 // a zoneless clock went back an hour, which is taken for daylight saving
	HourInDoubt                 // it went forward an hour, which may be daylight saving; not repaired
	Disordered                  // time went back in a way that no setting of a clock explains; not repaired

	Console      // Terragrunt rewrote the lines, and left out those below its own level
	Undated      // it dropped the date, which nothing else gives
	WholeSeconds // it dropped the fractions of seconds
	Mended       // it broke Size lines in two, which are joined by their shapes
	ManyUnits    // the lines of its units are interleaved
	Superseded   // the run so far is followed by a fuller copy
)
