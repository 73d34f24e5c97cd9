package httplog

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/convert/internal/token"
)

// An Object is the thing in a cloud that a request is about.
type Object struct {
	// Path is that of its URL, from after the API's version. For an AWS operation
	// it is the name in the request. It is empty if the request names nothing.
	Path token.Path
	// Name is the parts of its own name: "app" and "2" for "app-2".
	Name token.Path
	// Service tells apart the objects of different AWS services. It is 0 for REST.
	Service uint64
	// IsOperation is set for the status of a long-running operation.
	IsOperation bool
	// IsPolicy is set for the access policy of the object whose URL it has. That
	// is an object of its own, with a resource of its own.
	IsPolicy bool
}

// Key is equal for requests about the same object.
func (o *Object) Key() uint64 { return o.Path.Hash() ^ o.Service }

var policySegment = token.Hash("IAM policy")

// restObject reads the path of a URL.
//
//	/v1/projects/lab/topics/app:getIamPolicy
//	/compute/v1/projects/lab/global/operations/operation-f3d4/wait
func restObject(path string) Object {
	var o Object
	path = strings.TrimSuffix(afterVersion(path), "/")
	last := strings.LastIndexByte(path, '/')
	if verb := strings.LastIndexAny(path, "/:"); verb > 0 {
		o.IsPolicy = strings.HasSuffix(path, "etIamPolicy")
		if o.IsPolicy || path[verb+1:] == "wait" || verb > last && shape.IsWord(path[verb+1:]) && strings.Count(path[last+1:], ":") == 1 {
			path = path[:verb]
			last = strings.LastIndexByte(path, '/')
		}
	}
	o.Path, o.Name, o.IsOperation = token.NewPath(path), token.Parts(path[last+1:]), isOperationPath(path)
	if o.IsPolicy {
		o.Path = append(o.Path, policySegment)
	}
	return o
}

// afterVersion drops the start of a path up to the API's version, which an
// object's id lacks and its links need not share.
func afterVersion(path string) string {
	rest := strings.TrimPrefix(path, "/")
	for range 3 {
		segment, after, more := strings.Cut(rest, "/")
		if more && segment != "" && (segment == "beta" || (segment[0] == 'v' || shape.IsDigit(segment[0])) && versionShape.MatchString(segment)) {
			return after
		}
		rest = after
	}
	return path
}

// …/operations/ID, …/asyncoperations/ID, …/operationResults/ID, …/operationStatuses/ID
func isOperationPath(path string) bool {
	parent := path[:max(0, strings.LastIndexByte(path, '/'))]
	collection := strings.ToLower(parent[strings.LastIndexByte(parent, '/')+1:])
	return strings.Contains(collection, "operation") && strings.HasSuffix(collection, "s")
}

// linkPath reads a URL, a path or a bare name that a response gives.
func linkPath(link string) string {
	if _, rest, absolute := strings.Cut(link, "://"); absolute {
		link = rest[indexOrEnd(rest, "/"):]
	}
	return afterVersion(link[:indexOrEnd(link, "?#")])
}

// nameKeys are where a JSON body names the object that it describes.
var nameKeys = []string{"targetLink", "selfLink", "id", "name"}

// readNames finds what a response says of its object, and of an operation.
//
//	{"name": "operation-f3d4", "targetLink": "https://…/networks/main", "selfLink": "https://…/operations/operation-f3d4"}
//	{"name": "projects/lab/locations/eu/operations/8c1f", "metadata": {"target": "projects/lab/locations/eu/instances/cache"}}
func (r *Response) readNames(body string) {
	// A chunk's size, or a prefix of the logger's, may come first.
	start := strings.IndexAny(body[:min(len(body), 24)], "{[")
	if start < 0 || body[start] == '[' {
		return
	}
	body = body[start:min(len(body), maxDumpBytes)]
	if strings.HasPrefix(strings.TrimLeft(body[1:], " "), `\`) {
		body = strings.NewReplacer(`\"`, `"`, `\n`, " ").Replace(body) // it is a field's value
	}
	links := make([]string, len(nameKeys), len(nameKeys)+2)
	gjson.Parse(body).ForEach(func(key, value gjson.Result) bool {
		if i := slices.Index(nameKeys, key.Str); i >= 0 && value.Type != gjson.JSON {
			links[i] = value.String()
		} else if key.Str == "metadata" {
			links = append(links, value.Get("target").Str, value.Get("name").Str)
		}
		return true
	})
	for _, link := range links {
		if isOperationPath(linkPath(link)) {
			r.announce(link)
		}
		r.addName(link)
	}
}

// addName keeps only an object's first name. The longest form comes first, and says the most.
func (r *Response) addName(link string) {
	if path := token.NewPath(linkPath(link)); path != nil && !slices.ContainsFunc(r.Names, path.SameEnd) {
		r.Names, r.Links = append(r.Names, path), append(r.Links, link)
	}
}

func (r *Response) announce(operation string) {
	r.Starts, r.OperationLink = token.NewPath(linkPath(operation)).Last(), operation
}

// readHeaders takes what a response's headers say of waiting.
//
//	Azure-Asyncoperation: https://management.azure.com/…/operations/5576194b?api-version=2024-05-01
//	Retry-After: 3
func (r *Response) readHeaders(header func(name string) string) {
	link := cmp.Or(header("Azure-AsyncOperation"), header("Operation-Location"))
	if link == "" && r.Status == 202 {
		link = header("Location")
	}
	if link != "" {
		r.announce(link)
	}
	r.RetryAfter = time.Duration(shape.Number(header("Retry-After"))) * time.Second
}

// Kind returns the words of a path's template that say what sort of object it
// is about: "topics getIamPolicy" for "/v1/projects/{name}/topics/{name}:getIamPolicy".
func Kind(template string) string {
	path, verb, _ := strings.Cut(template, ":")
	for _, segment := range slices.Backward(strings.Split(path, "/")) {
		switch {
		case segment == "" || segment[0] == '{':
		case strings.HasSuffix(segment, "etIamPolicy"):
			verb = segment
		default:
			return strings.TrimSpace(segment + " " + verb)
		}
	}
	return ""
}
