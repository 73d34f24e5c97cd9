package httplog

import (
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tfspan/tfspan/convert/internal/token"
)

// awsNameSuffixes end the parameters that name an object, the likeliest first.
var awsNameSuffixes = []string{
	"Name", "NamePrefix", "Identifier", "Arn", "ARN", "Url", "Id", "Names", "Ids", "Id.1", "Name.1", "Names.member.1", "Arns.member.1", "Value.1", "Filters",
}

// awsObjectName finds the name of an operation's object among its parameters.
//
//	Action=GetRole&RoleName=task&Version=2010-05-08
//	{"ParameterFilters":[{"Key":"Name","Values":["/app/db"]}]}
func awsObjectName(action, body string) string {
	name, best := "", math.MaxInt
	consider := func(key, value string) {
		if rank, names := awsNameRank(action, key); names && rank < best {
			name, best = value, rank
		}
	}
	body = strings.TrimLeft(body[:min(len(body), maxDumpBytes)], "\n |")
	if strings.HasPrefix(body, "{") {
		gjson.Parse(body).ForEach(func(key, value gjson.Result) bool {
			consider(key.Str, firstString(value))
			return best > 0
		})
	} else {
		for pair := range strings.SplitSeq(body[:indexOrEnd(body, "\n")], "&") {
			key, value, _ := strings.Cut(pair, "=")
			consider(key, value)
		}
	}
	if unescaped, err := url.QueryUnescape(name); err == nil {
		return unescaped
	}
	return name
}

// awsNameRank is lower the likelier a parameter is to name an action's object.
// The thing that the action names first is that object: in SetTopicAttributes it
// is TopicArn, and not AttributeName.
func awsNameRank(action, key string) (rank int, names bool) {
	i := slices.IndexFunc(awsNameSuffixes, func(suffix string) bool { return strings.HasSuffix(key, suffix) })
	if i < 0 || strings.HasSuffix(key, ".Name") { // that is a filter's or a tag's
		return 0, false
	}
	thing := strings.TrimSuffix(key, awsNameSuffixes[i])
	at := strings.Index(action, thing[min(1, len(thing)):]) // its first letter may be of either case
	if at < 0 {
		at = len(action)
	}
	return at*len(awsNameSuffixes) + i, true
}

func firstString(value gjson.Result) string {
	if value.IsArray() {
		value = value.Get("0")
	}
	if value.IsObject() {
		return value.Get("Values.0").Str
	}
	return value.Str
}

// awsNamed returns the object with a name, an ARN or a URL. Calls on one object
// use any of them, so it goes by the name that they end in.
func awsNamed(service, name string) Object {
	own := name[strings.LastIndexAny(name, "/:")+1:]
	if strings.HasPrefix(name, "arn:") || strings.HasPrefix(name, "http") {
		name = own
	}
	return Object{Path: token.NewPath(name), Name: token.Parts(own), Service: token.Hash(service)}
}
