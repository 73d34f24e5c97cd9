package budget

// Doubt gives a reason, beyond the runs that were judged, why the budget may not
// have been kept.
func (v *Verdict) Doubt(reason string) { v.unknown = append(v.unknown, reason) }
