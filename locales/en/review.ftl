tool-policy = Tool policy
no-tools = No tool has been discovered yet. A connection must work first.
see-connections = See its connections
policy-of = Policy for { $tool }
choose-read = Allow
choose-approve = Ask
choose-block = Block
choose-keep = Keep held
choose-remove = Remove
tool-held = Held for review
recorded-as-you = Recorded in the audit log under your name.
save-policy = Save reviewed policy
done-review = The reviewed policy is saved.
done-nothing = Nothing was changed.

## Drift

drift-title = This server has changed since it was reviewed
drift-first-title = This server's tools have not been reviewed
drift-note = Agents do not get these tools until an admin decides.
drift-changed = Changed
drift-new = New
drift-dropped = Dropped
drift-was = was: { $policy }
drift-suggested = suggested: { $policy }
drift-given-to = If you allow it, these agents get it at once: { $agents }.
drift-given-to-nobody = No agent gets it until you also grant it.
drift-namesake = A grant already has this name, perhaps from an earlier tool. It would give this new tool too.
policy-restricted = A rule still holds or blocks its calls for: { $agents }
drift-had-it = { $count ->
    [0] No agent had it
    [one] 1 agent had it
   *[other] { $count } agents had it
}
drift-changed-back = It is now as it was reviewed, but it was different or missing in between.
not-adoptable = Its definition cannot be used
whole-definition = The rest of its definition
tool-title = Title
tool-description = Description
tool-inputs = Inputs
tool-outputs = Outputs
tool-hints = Hints

## Limits and redaction

limits-and-redaction = Limits and redaction
has-limits = Its arguments are limited
has-redaction = Redacts { $paths }
limits = Limits
limits-note = A call outside these limits is refused before anyone is asked. An argument that a call leaves out is not checked.
no-limitable = It takes no number or text that this form could limit.
limit-minimum = At least
limit-maximum = At most
limit-enum = Only these values
    .hint = One on each line.
limits-schema = The limits as a JSON Schema
redaction = Redaction
redaction-note = These values are sent to the system and kept out of the record. An approver can reveal them, which is audited.
redact-arguments = Arguments to redact
redact-paths = Other paths
    .hint = One on each line, such as `card.number`.
missing-arguments = Calls are refused, because these arguments have gone or changed their type, and a rule names them. Open its limits and redaction to say what applies now.
missing-arguments-dropped = Saving drops those rules. Set them again below on the arguments that the tool has now. If a limit must go on a part of an argument, do not save: set it through the API.
named-by-limits = limited
named-by-redact = redacted
named-by-scope = held to the scope
keys-in-calls = Keys and private keys
field-allow_credentials = Let its arguments carry a key
    .hint = Otherwise a call with a key in a field that is not meant for one waits for a person.
field-mask_credentials = Mask the keys in its results
    .hint = The agent then gets `[redacted]` in place of each key that Bawwab recognises.
allows-keys = Its arguments may carry keys
masks-keys = Keys in its results are masked
