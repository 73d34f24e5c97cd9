package words

import "strings"

// Nearest returns the choice that typed is likeliest a slip for, if any is near
// enough: a few letters are wrong, or one is the start or the end of the other.
func Nearest(typed string, choices []string) (nearest string, ok bool) {
	const longest = 256 // comparing costs the square of the length
	if len(typed) < 2 || len(typed) > longest {
		return "", false
	}
	typed = strings.ToLower(typed)
	least := min(3, (len(typed)+2)/3) + 1
	for _, choice := range choices {
		lower := strings.ToLower(choice)
		if len(lower) > longest {
			continue
		}
		slips := distance(typed, lower)
		if len(typed) >= 3 && (strings.HasPrefix(lower, typed) || strings.HasSuffix(lower, typed)) || len(lower) >= 3 && strings.HasPrefix(typed, lower) {
			slips = min(slips, 1)
		}
		if slips < least {
			nearest, least, ok = choice, slips, true
		}
	}
	return nearest, ok
}

// distance counts the letters to add, drop, change or swap to make b of a.
func distance(a, b string) int {
	earlier, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			row[j] = min(last[j], row[j-1], last[j-1]) + 1
			if a[i-1] == b[j-1] {
				row[j] = last[j-1]
			} else if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], earlier[j-2]+1)
			}
		}
		earlier, last, row = last, row, earlier
	}
	return last[len(b)]
}
