"""What a PowerShell line does, as the same parts that a bash line gives."""

from sekisho.analysis.powershell.names import canonical
from sekisho.analysis.powershell.reader import follow

__all__ = ["canonical", "follow"]
