package tree

// Mention notes that a message names i by its id. The message may be waiting for
// the next Flush, so until then OnLoss hears before that id goes out of use.
func (i *Instance) Mention() {
	if r := i.replica; r != nil && !r.mentioned {
		r.mentioned = true
		i.tree.mentions = append(i.tree.mentions, r)
	}
}

// warnOfLoss is called, while the tree is whole, before the ids in i's branch go out of use.
func (i *Instance) warnOfLoss() {
	t := i.tree
	if len(t.mentions) == 0 || t.OnLoss == nil {
		return
	}
	for at := range i.branch() {
		if at.replica != nil && at.replica.mentioned {
			t.OnLoss()
			t.forgetMentions()
			return
		}
	}
}

func (t *Tree) forgetMentions() {
	for _, r := range t.mentions {
		r.mentioned = false
	}
	t.mentions = nil
}
