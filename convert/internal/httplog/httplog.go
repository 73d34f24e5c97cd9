// Package httplog reads the messages in which providers log their HTTP calls.
// Each way of logging them is a [Dialect], in a file of its own.
package httplog

import "github.com/tfspan/tfspan/convert/internal/record"

// A Dialect is one way in which providers log their HTTP calls.
type Dialect struct {
	// opens reports whether a message is the dialect's. It sees the whole text
	// of a structured message, but only the first line of a plain one.
	opens func(text string) bool
	// Read returns what a message says, or nil.
	Read func(Message) Entry
	// InFields is set for a dialect that needs a record's fields. Its message is
	// always one record.
	InFields bool
	// lastResort is set for a dialect whose gathered dumps count only while the
	// binary has logged no request in another.
	lastResort bool
	// headless is set for a dialect whose first line is already the request's or
	// the response's, so that stray text after it would pass for the body.
	headless bool
}

// The first dialect that opens a message has it.
var dialects = []Dialect{
	awsFields, awsDumpV1, awsDumpV2, transactionID, apiDetails, azureRM, azureAD, azapi, cloudflare, databricks,
	keycloak, openStack, ociFailure, oci, bareDump,
}

// Find returns the dialect of the message that starts with text, or nil.
func Find(text string) *Dialect {
	for i := range dialects {
		if dialects[i].opens(text) {
			return &dialects[i]
		}
	}
	return nil
}

// A Message is a dialect's text, whole, however many records it took.
type Message struct {
	Text   string
	Fields record.Fields
}

// An Entry is a *[Request], *[Response], *[Body] or *[Retry].
type Entry interface{ isEntry() }

func (*Request) isEntry()  {}
func (*Response) isEntry() {}
func (*Body) isEntry()     {}
func (*Retry) isEntry()    {}

// Pairing is what a request and its response have in common.
type Pairing struct {
	Key uint64
	// Unique is set when no other request has the same Key.
	Unique bool
}

// A Retry announces the number of a coming request with its Pairing. When many
// calls run at once, that need not be the next such request.
type Retry struct {
	Pairing
	Attempt int
}
