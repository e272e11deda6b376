bawwab = Bawwab
navigation = Main
tabs = Views
skip-to-content = Skip to the content
overview = Overview
approvals = Approvals
integrations = Integrations
history = History
sign-out = Sign out
language-en = English
language-ar = العربية
optional = (optional)
first-page = First page
next-page = Next page
refresh = Refresh
technical-details = Technical details
see-as-it-is = Start again from what is saved now
no-arguments = It has no arguments.
text-more = { $count ->
    [one] Show 1 more character
   *[other] Show { $count } more characters
}
text-cut = Characters not shown here: { $count }. The REST API gives the whole text.
hidden-characters = { $count ->
    [one] One value contains an invisible character.
   *[other] { $count } values contain invisible characters.
}

docs = API reference
docs-note = Every route of the REST API. Each one's page says which credential it takes.
docs-search = Search the routes, schemas and fields
docs-find = Search
docs-contents = Contents
docs-download = OpenAPI document

## Times

just-now = just now
in-a-moment = in under a minute
ago = { $span } ago
ahead = in { $span }
span-seconds = { $count ->
    [one] 1 second
   *[other] { $count } seconds
}
span-minutes = { $count ->
    [one] 1 minute
   *[other] { $count } minutes
}
span-hours = { $count ->
    [one] 1 hour
   *[other] { $count } hours
}
span-days = { $count ->
    [one] 1 day
   *[other] { $count } days
}

## Words that many pages use

agents = Agents
runs = Runs
audit-log = Audit log
administration = Administration
actions = Actions
agent = Agent
tool = Tool
status = Status
created = Created
save = Save
edit = Edit
delete = Delete
filter = Filter
clear-filters = Clear the filters
keep-it = Go back
copy = Copy
copied = Copied
checking = Checking…
comma = ,
diff-added = Added:
diff-removed = Removed:
deleted-one = Deleted
whole-tenant = The whole organisation
field-name = Name
done-but-shown-before = That was done. Its result is shown only once, so it is no longer on this page.
done-but-sent-before = This form was sent before, so nothing was done this time. The page shows how things stand now.
done-saved = Saved.
done-deleted = Deleted.
choose-another = Choose another
offline = This page has lost its connection, and may be out of date. It keeps trying.
