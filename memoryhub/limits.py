"""The stated limits. deploy/reference.py copies the comments, which are Markdown, into docs/reference.md."""

# A request past a limit writes nothing, and the answer names the limit. A field gets 422, a batch or a body 413,
# and a flood 429 with `Retry-After`. mem0's clients get the 400 that they expect for a field or a batch. MCP gives a
# tool error, except for the body and the rate of requests.
#
# Work on a text grows in step with its length, as `python -m benchmarks.worst_cases` shows. Only the diff between
# versions is quadratic: 35 ms for the longest memories, and longer texts show as replaced whole.

# ### Fields

MEMORY_TEXT = 10_000  # characters in a memory
TURN_TEXT = 100_000  # characters in a turn or a mem0 message
QUERY_TEXT = 10_000  # characters in a query
NOTE_TEXT = 2_000  # characters in `basis`, `applies_when`, `note`
REFERENCE = 1_000  # characters in `source_ref`, `ref`, `title`, a webhook's address
LABEL = 200  # characters in a scope label, tag or speaker
NAME = 80  # characters in a workspace's, agent's or person's name
IDEMPOTENCY_KEY = 255  # characters in an `Idempotency-Key`
TAGS = 50  # tags
LINKS = 100  # each of a lesson's cases, traces and parents
READINGS = 20  # readings of a question
RELATED = 20  # memories in `related` or `replaces`
PROPOSED_MEMORIES = 5  # memories in a proposal
METADATA_BYTES = 32 * 1024  # of `metadata`
METADATA_DEPTH = 16  # levels in `metadata`
ADDRESS_BYTES = 1024  # in an `address`: an adapter's path, or namespace and key
MEMORY_FILE_BYTES = 100 * 1024  # in a file of Claude's memory tool
FILTER_DEPTH = 8  # levels in a mem0 filter
FILTER_TERMS = 200  # values in a mem0 filter

# ### Requests and answers

BODY_BYTES = 32 * 1024**2  # in a body
JSON_BODY_VALUES = 500_000  # values in a JSON body
BATCH_ITEMS = 1_000  # memories in a batch; a file's pieces; mem0's messages, `top_k` and `page_size`
BULK_PROPOSALS = 10_000  # cards decided in bulk
SYNCED_LINES = 10_000  # memories in a synced folder
CONVERSATION_TURNS = 10_000  # turns in a conversation
PAGE_ITEMS = 200  # items in a page or a recall
CONTEXT_TOKENS = 200_000  # for `max_tokens`
MARKDOWN_LINES = 20_000  # lines in an exported Markdown file

# A body takes a thread only once it has arrived, and gets 408 if it stalls for 30 seconds. Without a chat endpoint,
# `infer` answers 413 above 1,000 sentences of the user's: send parts, or archive the conversation and then ask for
# drafts. Of one call's requests to forget, the first 20 get cards.

# ### Floods

REQUESTS_PER_MINUTE = 60_000  # requests a minute for a token, unless [set](#settings)
HELD_WRITES = 200  # writes, edits and deletions of one agent that wait for review
HELD_WRITES_IF_ALL_ARE = BULK_PROPOSALS  # of those, if the workspace reviews everything
OPEN_QUESTIONS = 50  # open questions and challenges of one agent
OPEN_PROPOSALS = 50  # open conflicts and merges that one agent proposed
REMOVALS_PER_DAY = 10  # removals of others' work by one agent in a day; more are held

# The API, MCP and mem0 count together, and a batch counts once. A token can spend a minute's requests at once, and
# regains them evenly. All web processes count together. Limit requests without a valid token at the proxy.
#
# A batch with too many held writes is refused whole, but an item with `replaces` alone. Repeats and writes that need
# no review go on.

# ### Imports
#
# An upload must state its length, and is read only after its sender is authorised. Past these it gets 413:

UPLOAD_BYTES = 512 * 1024**2  # (use `import` or `backup restore`)
UPLOAD_FILES = 500  # files (zip them)

# Past these an import or a backup is refused:

ARCHIVE_ENTRIES = 20_000  # files and archive entries
UNPACKED_BYTES = 2 * 1024**3  # unpacked, xlsx included
UNPACKED_RATIO = 200  # times the packed size, beyond 1 MB
BACKUP_ROW_BYTES = 256 * 1024**2  # in a backup's row, the most JSON that PostgreSQL stores in one value

# Past these one file, row or entry is rejected:

DOCUMENT_TEXT = 16_000_000  # characters in a Markdown or text file
ROW_TEXT = 1_000_000  # characters in a table's row
JSON_LINE = 64_000_000  # characters in a line of JSON Lines
JSON_ENTRY_VALUES = 2_000_000  # values in a JSON entry
JSON_DEPTH = 64  # levels in a JSON entry

# Past this, front matter is read as text:

FRONT_MATTER_TEXT = 20_000  # characters
