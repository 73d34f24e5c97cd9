package attribute

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// kinship tells which of a provider's resource types a kind of object reads
// like, as "networkSecurityGroups" reads like azurerm_network_security_group.
type kinship struct {
	types map[string][]string // the words of each, less the provider's
	best  map[string][]string // the closest types, by kind
}

func newKinship(candidates []candidate) kinship {
	k := kinship{map[string][]string{}, map[string][]string{}}
	for _, c := range candidates {
		if _, name, ok := strings.Cut(c.resourceType, "_"); ok && k.types[c.resourceType] == nil {
			k.types[c.resourceType] = nouns(name)
		}
	}
	return k
}

// closest returns the types that share the most words with a kind, if any do.
// A type's last word counts for a little more, since it is the thing itself.
func (k kinship) closest(kind string) []string {
	if best, ok := k.best[kind]; ok {
		return best
	}
	var best []string
	words, most := nouns(kind), 1
	joined := strings.Join(words, "")
	for resourceType, own := range k.types {
		score := 0
		for i, word := range own {
			// One side may write as one word what the other splits: "dynamodb", "DynamoDB".
			if !slices.Contains(words, word) && (len(word) < 6 || !isRunOf(words, joined, word)) || slices.Contains(own[:i], word) {
				continue
			}
			score += 2
			if word == own[len(own)-1] {
				score++
			}
		}
		if score > most {
			best, most = nil, score
		}
		if score == most {
			best = append(best, resourceType)
		}
	}
	k.best[kind] = best
	return best
}

// isRunOf reports whether word is several of words in a row, which are joined.
func isRunOf(words []string, joined, word string) bool {
	for i, first := range words {
		if strings.HasPrefix(joined, word) && len(word) > len(first) && i+1 < len(words) {
			return true
		}
		joined = joined[len(first):]
	}
	return false
}

// userAssignedIdentities, IAM.CreateRole, dns_records
var wordInName = regexp.MustCompile(`[A-Z]+[a-z0-9]*|[a-z0-9]+`)

// nouns splits a name into words, in lower case and in the singular.
func nouns(name string) []string {
	words := wordInName.FindAllString(name, -1)
	for i, word := range words {
		word = strings.ToLower(word)
		if stem, ok := strings.CutSuffix(word, "ies"); ok {
			word = stem + "y"
		}
		// Cutting more than the plural does no harm, as both sides lose the same.
		words[i] = cmp.Or(strings.TrimRight(word, "es"), word)
	}
	return words
}
