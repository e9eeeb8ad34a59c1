package transfer

import (
	"slices"

	"moudserver/internal/jsontext"
)

// A library is how one of Roblox's libraries wraps a save. The zero library wraps nothing.
type library struct {
	formats []string
	title   string
	wrote   func(f fields) bool // reports whether a value has this library's wrapper

	data, version      string // the names of fields in the wrapper
	loadCount, created string // and in its metadata

	locked func(f fields) bool // reports whether a session had the save open
	// pendingMail returns the data of each message in the field GlobalUpdates, oldest first.
	pendingMail func(updates jsontext.Value) []jsontext.Value
}

// DataKeep comes before ProfileStore, whose fields it shares in part.
var libraries = []library{
	{
		formats: []string{"documentservice"}, title: "DocumentService", data: "data", version: "dataSchemaVersion",
		wrote:  func(f fields) bool { return f.has("documentServiceSchemaVersion") },
		locked: func(f fields) bool { return string(f["isLocked"]) == "true" },
	},
	{
		formats: []string{"lapis"}, title: "Lapis", data: "data", version: "migrationVersion",
		wrote:  func(f fields) bool { return f.has("migrationVersion") && f.has("data") },
		locked: func(f fields) bool { return f.has("lockId") },
	},
	{
		formats: []string{"datakeep"}, title: "DataKeep", data: "Data", loadCount: "LoadCount", created: "Created",
		wrote: func(f fields) bool {
			return f.has("Data") && (f.has("Metadata") || f.metadata().has("LoadCount")) || f.object("GlobalUpdates").has("Updates")
		},
		locked: hasSession,
		pendingMail: func(updates jsontext.Value) (messages []jsontext.Value) {
			for _, update := range updates.Field("Updates").Items() {
				messages = append(messages, update.Field("Data"))
			}
			return messages
		},
	},
	{
		formats: []string{"profilestore", "profileservice"}, title: "ProfileStore or ProfileService",
		data: "Data", loadCount: "SessionLoadCount", created: "ProfileCreateTime",
		// A key that was sent a message before its first load has nothing else.
		wrote:  func(f fields) bool { return f.has("Data") && f.has("MetaData") || f.has("GlobalUpdates") },
		locked: hasSession,
		// The field is a counter and a list of updates, each a list that ends with its data.
		pendingMail: func(updates jsontext.Value) (messages []jsontext.Value) {
			for _, update := range lastItem(updates).Items() {
				messages = append(messages, lastItem(update))
			}
			return messages
		},
	},
}

func hasSession(f fields) bool { return f.metadata().has("ActiveSession") }

func (f fields) metadata() fields {
	if f.has("Metadata") {
		return f.object("Metadata")
	}
	return f.object("MetaData")
}

func lastItem(list jsontext.Value) jsontext.Value {
	if items := list.Items(); len(items) > 0 {
		return items[len(items)-1]
	}
	return jsontext.Value{}
}

func findLibrary(match func(library) bool) library {
	if i := slices.IndexFunc(libraries, match); i >= 0 {
		return libraries[i]
	}
	return library{}
}

func libraryNamed(format string) library {
	return findLibrary(func(l library) bool { return slices.Contains(l.formats, format) })
}

func libraryOf(f fields) library { return findLibrary(func(l library) bool { return l.wrote(f) }) }

// suggest names the format of a value with these fields, and the flag that reads it.
func suggest(f fields) string {
	if l := libraryOf(f); l.title != "" {
		return "a save of " + l.title + "; use --format " + l.formats[0]
	}
	return "a plain value; use --format " + formatPlain
}
