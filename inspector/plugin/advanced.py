"""What else our own formats use: access to files, and the parts of a store that is no sequence of records.

A plug-in may use all of it, but it is provisional: a minor release may change it, so pin the version.
"""

from inspector.builder.builder import Builder
from inspector.builder.failures import is_retryable
from inspector.builder.record_place import StepRange
from inspector.builder.step_text import BlockJoiner
from inspector.kit.blocks import inside_tag, untagged
from inspector.kit.driver_finders import PlainFinder, ProgramInFolder
from inspector.kit.edits import ACTIONS, intended_edits, whole_file
from inspector.kit.feed import WINDOW, Discovery, Feed, FixedTexts, Place, SingleFeed, StepReader, TextReader
from inspector.kit.genai_parts import (
    CANCELLED,
    contents_of,
    parts_of,
    responses_in,
    text_of,
    tool_result,
    tool_state,
)
from inspector.model.detail import Detail, Entry, Request, Result, StepInFull
from inspector.model.digest import Digest
from inspector.model.driver import Observation
from inspector.model.edit import Contents
from inspector.model.error import Error
from inspector.model.facts import NOT_JSON, Container, Evidence, Hold, LastTurn, Mail, OwnError, Recorded
from inspector.model.frozen import Frozen
from inspector.model.hunks import compared, hunks_in, lines_of, written
from inspector.model.problem import Problem
from inspector.model.step import Step
from inspector.model.stream import BEGIN, END, NOISE, Begin, Finish, StreamEvent
from inspector.model.tail import Tail
from inspector.model.tokens import less
from inspector.model.tool import Tool
from inspector.model.vocabulary import Framing, StopReason
from inspector.present import units
from inspector.present.text import one_line
from inspector.rules.classifier import PREVIEW, Classifier
from inspector.rules.drivers.liveness import driver_for
from inspector.rules.loops import result_digest, signature_of
from inspector.rules.telling_line import telling_line
from inspector.system import files
from inspector.system.clock import TimeIsUp, at_once, never
from inspector.system.files import Listing, Stamp
from inspector.system.growing import GrowingFile, RewrittenError
from inspector.system.inputs import unnoted
from inspector.system.json_values import read_document
from inspector.system.lines import Lines
from inspector.system.records import first_records, open_records, records_end, records_start, unpacked_name
from inspector.system.typed_json import Fields, convert

__all__ = [
    "ACTIONS",
    "BEGIN",
    "CANCELLED",
    "END",
    "NOISE",
    "NOT_JSON",
    "PREVIEW",
    "WINDOW",
    "Begin",
    "BlockJoiner",
    "Builder",
    "Classifier",
    "Container",
    "Contents",
    "Detail",
    "Digest",
    "Discovery",
    "Entry",
    "Error",
    "Evidence",
    "Feed",
    "Fields",
    "Finish",
    "FixedTexts",
    "Framing",
    "Frozen",
    "GrowingFile",
    "Hold",
    "LastTurn",
    "Lines",
    "Listing",
    "Mail",
    "Observation",
    "OwnError",
    "Place",
    "PlainFinder",
    "Problem",
    "ProgramInFolder",
    "Recorded",
    "Request",
    "Result",
    "RewrittenError",
    "SingleFeed",
    "Stamp",
    "Step",
    "StepInFull",
    "StepRange",
    "StepReader",
    "StopReason",
    "StreamEvent",
    "Tail",
    "TextReader",
    "TimeIsUp",
    "Tool",
    "at_once",
    "compared",
    "contents_of",
    "convert",
    "driver_for",
    "files",
    "first_records",
    "hunks_in",
    "inside_tag",
    "intended_edits",
    "is_retryable",
    "less",
    "lines_of",
    "never",
    "one_line",
    "open_records",
    "parts_of",
    "read_document",
    "records_end",
    "records_start",
    "responses_in",
    "result_digest",
    "signature_of",
    "telling_line",
    "text_of",
    "tool_result",
    "tool_state",
    "units",
    "unnoted",
    "unpacked_name",
    "untagged",
    "whole_file",
    "written",
]
