playground-tool = Tool
playground-withheld = { $tool } (withheld)
playground-version = Manifest
playground-published = Published
playground-draft = Draft
playground-choose = Choose
playground-no-tool = Choose a tool to call it as this agent, and see what each check makes of the call.
playground-unknown-tool = No tool is named { $tool }. Choose one from the list.

## The tool's form

playground-no-arguments = This tool takes no arguments.
playground-arguments = Arguments
    .hint = No form fits this tool's schema, so enter its arguments as a JSON object.
playground-number = Enter a number.
playground-lines = Enter one on each line.
playground-json = No form fits this argument, so enter it as JSON.
playground-default = Its default is { $value }.
playground-unset = Not set
playground-yes = Yes
playground-no = No
playground-reason = Reason for the approver
    .hint = It is shown only if the call is held.
playground-real = This is a real call: it reaches the system and goes on the record.
playground-dry = Against the draft, the call is only checked. Nothing runs.
playground-call = Call as this agent
playground-check = Check against the draft

## What came of it

playground-verdicts = What the checks found
playground-passed = Passed
playground-refused = Refused
playground-result = Result
playground-tool-error = The tool answered with an error
playground-nothing-ran = This was only a check. Nothing was run, held or recorded.
playground-outcome = Outcome
playground-would-run = The call would run.
playground-approving = This checks the call as it would be once you publish, which also approves the connector. Nothing is run.
result-image = An image that the system returned
playground-see-held = Open the held call
playground-see-run = See the run

check-agent = Is the agent active?
check-grant = Is the tool listed and granted?
check-connector = Is the connector active?
check-review = Is the tool as it was reviewed?
check-block = Is it clear of every block?
check-connection = Is there a connection to use?
check-arguments = Do the arguments fit the schema?
check-limits = Are they in scope, and within the reviewer's limits?
check-rate = Is the agent within its rate limit?
check-approval = May it run without a person?
check-stop = Is it free of stops?
