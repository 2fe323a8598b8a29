"""Internal. Decides who goes on to a league's next stage, how it is played, and when it ends.

Nothing here reads the store or starts a bot, so a league, `verify` and a simulation share all of it.
"""

from doubloon_tournaments.stages.formats import StageFormat as StageFormat, format_of as format_of
from doubloon_tournaments.stages.ranking import Ranking as Ranking
