from feltbench.cli import flags


def command(folder: flags.RunFolder) -> None:
    """Save what is readable of a damaged run, so that it resumes with only the lost calls."""
    from feltbench import api
    from feltbench.analysis.formatting import plural

    saved = api.repair(folder)
    if saved is None:
        print(f"The run in {folder} is not damaged, and is left as it is.")
        return
    matches, replies = (
        plural(saved.matches, "whole match", "whole matches"),
        plural(saved.spare_replies, "reply", "replies"),
    )
    print(f"Saved {matches}, and {replies} from other matches. The damaged file is kept in {saved.damaged_copy}.")
    print(
        "Give the command that made the run again: it plays what is missing, and uses those replies in place of calls."
    )
