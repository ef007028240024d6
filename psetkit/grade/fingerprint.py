"""See `psetkit.judge.fingerprint`."""

from psetkit.judge.fingerprint import grader_digest as grader_digest
