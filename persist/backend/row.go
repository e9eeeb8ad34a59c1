package backend

import "cmp"

// A Kind says what the rows of a space are. Kinds are stored, so their numbers
// never change.
type Kind uint8

// The kinds of rows.
const (
	KindSave    Kind = 1 // the values of a store
	KindOrdered Kind = 2 // the scores of an ordered store
	KindBoard   Kind = 3 // the scores in one window of a leaderboard
	KindProfile Kind = 4 // what is known about a save: its load count, age and purchases
	KindMail    Kind = 5 // messages that wait for a save
	KindVersion Kind = 6 // earlier values of a save
	KindShared  Kind = 7 // the values of a shared store
	KindSystem  Kind = 8 // the server's own records, such as secrets, bans and player names

	KindLease  Kind = 64 // which server holds a session
	KindServer Kind = 65 // heartbeats, addresses and tickets of running servers
	KindMemory Kind = 66 // memory stores
)

// Scored reports whether rows of this kind hold a score and no value.
func (k Kind) Scored() bool { return k == KindOrdered || k == KindBoard }

// Volatile reports whether rows of this kind matter only while servers run.
// A lone server keeps them in memory, and exports leave them out.
func (k Kind) Volatile() bool { return k >= KindLease }

// OfSave reports whether rows of this kind belong to a key of a store, which a session may hold.
func (k Kind) OfSave() bool {
	return k == KindSave || k == KindProfile || k == KindMail || k == KindVersion
}

// Space names a set of rows of this kind.
func (k Kind) Space(name string) Space { return Space{k, name} }

// A Space is a named set of rows. Names and keys may hold any bytes.
type Space struct {
	Kind Kind
	Name string
}

// Ref names the row with this key.
func (s Space) Ref(key string) Ref { return Ref{s, key} }

// A Ref names one row.
type Ref struct {
	Space
	Key string
}

// Compare orders rows by kind, then space name, then key.
func (r Ref) Compare(other Ref) int {
	if r.Space != other.Space {
		return cmp.Or(cmp.Compare(r.Kind, other.Kind), cmp.Compare(r.Name, other.Name))
	}
	return cmp.Compare(r.Key, other.Key)
}

// A Rev is the revision of a row. No row has the same revision twice, even
// after it was removed.
type Rev int64

const (
	// Absent is the revision of a row that does not exist.
	Absent Rev = 0
	// AnyRev, as an expected revision, matches every row, and a missing one.
	AnyRev Rev = -1
)

// A Row is what a backend holds under one key.
type Row struct {
	Key    string
	Value  []byte  // JSON text, or a zstd frame that holds it
	Score  float64 // in scored spaces
	Schema int     // how many migrations the value has been through
	Rev    Rev
}

// Exists reports whether the row is stored.
func (r Row) Exists() bool { return r.Rev != Absent }
