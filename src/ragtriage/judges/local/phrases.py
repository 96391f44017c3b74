"""The stock phrases of English answers: citing, leading in, declining, hedging and concluding."""

import re

_SOURCE = (
    r"(?:passages?|documents?|docs|contexts?|sources?|articles?|texts?|excerpts?|chunks?|"
    r"information|materials?|search results|knowledge base|documentation)"
)
_GIVEN = r"(?:provided|given|above|available|retrieved|supplied|following|referenced)"
_NUMBERS = r"#?\d+(?:(?:\s*(?:,|&|-|and))+\s*(?:passage\s+)?\d+)*"
_THE_SOURCE = (
    rf"(?:(?:the|these|this|those|all|both|your|my)\s+)?(?:(?:first|second|third|three)\s+)?"
    rf"(?:{_GIVEN}\s+)?{_SOURCE}(?:\s+{_NUMBERS})?(?:\s+(?:that\s+)?(?:you\s+|I\s+have\s*)?{_GIVEN})?"
)
ATTRIBUTION = re.compile(
    rf",?\s*\b(?:based (?:solely )?(?:on|upon)|according to|as per|"
    rf"(?:as )?(?:mentioned|stated|described|noted|outlined|provided|given|shown) in)\s+"
    rf"{_THE_SOURCE}(?:\s+(?:in|from)\s+{_THE_SOURCE})?\b(?!\s+of\b),?|"
    rf",?\s*\b(?:in|from) passages? {_NUMBERS},?",
    re.I,
)
LEAD_IN = re.compile(
    r"^(?:[\s,:]+|(?:however|additionally|also|furthermore|moreover|overall|finally|lastly|"
    r"meanwhile|in addition|in summary|in conclusion|in short|for example|for instance|"
    r"unfortunately|sure|certainly|of course|well|honestly|similarly|specifically)[,!]|"
    r"(?:but|and)\s|(?:step \d+|note|answer|summary|passage \d+)\s*[:.]|"
    r"(?:it(?: is|['’]s) (?:also )?(?:important to note|worth noting)|(?:please )?note|"
    r"keep in mind) that\b|"
    r"it is worth mentioning that\b|in fact,|as far as I know,|to summari[sz]e,|"
    r"on the other hand,|(?:it (?:is clear|appears|seems)|we (?:can see|know)) that\b)+",
    re.I,
)
SOURCE_SAYS = re.compile(
    rf"\b(?:(?:the|these|this) (?:{_GIVEN} |first |second |third )?{_SOURCE}|"
    rf"(?:passage|document|source)s? {_NUMBERS})"
    rf"(?: {_GIVEN})?\s+(?:also |\w+ly )?(?:(?:state|say|mention|note|explain|suggest|indicate|"
    rf"report|highlight|discuss|describe|list|add|emphasi[sz]e|focus)(?:e?s)?\b(?: that| on)?|"
    rf"(?:provide|give|offer)s?(?: (?:\w+ ){{0,2}}(?:information|instructions|details|tips|steps) "
    rf"(?:on|about|for))?)(?! no\b| nothing)\s",
    re.I,
)
ANNOUNCES = re.compile(r"(?:here(?:['’]s| is| are)|below (?:is|are))\b[^:,]*(?::|$)", re.I)
QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
PADDING = re.compile(
    r"(?:(?:I )?hope (?:this|that) (?:\w+ )?(?:helps?|answers|clarifies|is helpful)|"
    r"(?:please )?(?:let me know|feel free to|do(?:n['’]t| not) hesitate to)|"
    r"if you (?:have|need|want|would like|could|can) [^.]{0,80}(?:let me know|feel free|happy to)|"
    r"(?:would|do) you (?:like|want|need)|is there anything|I(?:['’]d| would|['’]m| am) (?:be )?"
    r"(?:happy|glad|sorry to hear)|I can help|thanks? (?:you )?for|you(?:['’]re| are) welcome)\b[^\d]{0,110}|"
    r"(?:sure|certainly|of course|okay|hello|hi|thanks|thank you|good luck|enjoy|"
    r"(?:that['’]s a |what a )?(?:good|great) question|(?:I['’]m |I am )?sorry|I apologi[sz]e)\W*",
    re.I,
)
_CANNOT = r"(?:cannot|can['’]t|can not|could(?: not|n['’]t)|unable to|not able to|won['’]t)"
_DOES_NOT = r"(?:do(?:es)?(?: not|n['’]t)|did(?: not|n['’]t)|fails? to)"
_TELL = (
    r"(?:say|state|mention|specify|provide|contain|include|give|offer|address|cover|discuss|"
    r"indicate|explain|describe|list|have|tell|answer|detail|show|clarify)"
)
# Each way of declining names the speaker, the sources or the answer. "We cannot offer refunds"
# and "The app stores no information" are claims.
DECLINES = re.compile(
    "|".join(
        (
            rf"\bI(?:['’]m| am| was)? (?:\w+ )?{_CANNOT} (?:\w+ )?(?:find|answer|say|tell|help|provide|"
            r"determine|give|locate|confirm|assist|verify|offer|share|see)\b",
            rf"(?:^|: |\bit(?: is|['’]s) |\bwe (?:are )?){_CANNOT} (?:answer|determine|find|say|provide an? "
            r"(?:\w+ )?answer)\b",
            rf"\bI (?:\w+ )?{_DOES_NOT} (?:\w+ )?(?:know|have|see|find)\b|\bI have no\b",
            r"\bI(?:['’]m| am) not aware\b",
            rf"\b{_SOURCE}(?: {_NUMBERS})?(?: (?:you |I have )?{_GIVEN})? (?:\w+ly )?"
            rf"(?:{_DOES_NOT} (?:\w+ly |seem to |appear to )?{_TELL}\b|{_TELL}s? (?:no|nothing)\b|"
            r"(?:is|are) (?:silent|insufficient|not enough)|lacks?\b)",
            rf"(?:^|^it |^they |\bbut ){_DOES_NOT} {_TELL} (?:\w+ ){{0,3}}(?:information|details)\b",
            rf"^it {_DOES_NOT} (?:mention|say|state|specify)\b",
            rf"\b(?:none|neither) of {_THE_SOURCE}|\bnothing in {_THE_SOURCE}",
            r"(?:^|\bthere(?: is| was|['’]s) ?|\bI (?:found|see|could find) )"
            r"(?:no|not enough|insufficient|n['’]t enough) (?:\w+ ){0,2}(?:information|mention)\b",
            r"\b(?:not|n['’]t) (?:\w+ly )?(?:\w+ed|given|found|available|clear|present)"
            rf" (?:anywhere )?(?:in|by|from) {_THE_SOURCE}\b",
            r"\b(?:is|are) not (?:\w+ly )?(?:mentioned\b|(?:specified|stated)\W*$)",
            rf"\banswer {_CANNOT} be \w+|\bcannot be (?:answered|determined)\b",
            r"\b(?:not possible|impossible) to (?:answer|determine|provide)\b",
            r"^(?:more|further|additional) (?:information|context|details?) (?:\w+ )?(?:is|are|be) "
            r"(?:needed|required)",
            r"^without (?:more|further|additional) (?:information|context|details)\b[^,]*, (?:it|I|we)\b",
            r"^(?:unknown|n/a|no idea|no answer|not (?:found|available|specified|mentioned))\W*$",
        )
    ),
    re.I,
)
CONDITION = re.compile(r"^(?:if|when|unless)\b[^,]*,", re.I)
# Talk about the answer or the sources, a question back, or advice to ask someone else.
ASIDE = re.compile(
    rf"^(?:here(?:['’]s| is)|this is) (?:the|my|an?) (?:\w+ )?(?:answer|summary)\b[^:]*$|\?$|"
    rf"^I can (?:\w+ly )?answer\b[^:,]*$|\b(?:refer to|see|check) {_THE_SOURCE}\b[^:,]*$|"
    rf"^(?:the (?:first|second|third|last|other) {_SOURCE}|{_SOURCE} {_NUMBERS}) "
    r"(?:repeats|is not|are not)\b|"
    rf"(?:^|\b(?:to|please|should|consider) )(?:consult|speak|talk|seek)\w* (?:\w+ ){{0,5}}"
    rf"(?:professional|doctor|expert|lawyer|attorney|advis[eo]r|provider|resources)\b",
    re.I,
)
HEDGE = re.compile(
    r"\b(?:hard|difficult|tough|impossible) to (?:say|tell|know|be (?:sure|certain))|\bwho knows|"
    r"\b(?:it|that|this) (?:\w+ )?depends\W*$|\bI(?:['’]m| am) (?:not (?:\w+ )?(?:sure|certain)|"
    r"unsure|uncertain)|\b(?:I|my) (?:would |best )?(?:guess|suppose)|\b(?:go|argued?) either way|"
    r"\b(?:may|might) or (?:may|might) not\b|^(?:maybe|perhaps|possibly)\b",
    re.I,
)
_PERHAPS = r"(?:probably|most likely|likely|maybe|perhaps|possibly|definitely|certainly|clearly)"
VERDICT = re.compile(
    rf"(?:(?:so|therefore|thus|hence),?\s+)?(?:"
    rf"(?:(?:the (?:\w+ )?answer(?: \w+){{0,3}}|my \w+(?: \w+)?) (?:is|would be)|"
    rf"I(?:['’]d| would)? (?:say|guess|think|believe|suppose))[:,]?\s+|"
    rf"(?:(?:it|that|this)(?: is|['’]s| seems| could be| might be)\s+)?)(?:{_PERHAPS},?\s+)?"
    rf"(?P<word>yes|no|yeah|nope|(?:not )?(?:true|correct|(?<= )so|the case)|false|incorrect|not)"
    rf"(?:\s*[,.;:!—–]+|\s+-\s|\s*$)",
    re.I,
)
ECHO = re.compile(
    r"(?:it|they|he|she|there|you|that|we) (?:is|are|was|were|does|do|did|can|could|would|will|"
    r"has|have|had)(?: ?not|n?['’]t)?\W*",
    re.I,
)
CONCESSION = re.compile(r"(?:even )?(?:though|although)\b.*\b(?:no|nothing|not|little)\b", re.I)
CONTRAST = re.compile(r";\s+|,?\s+but\s+|,\s+(?:however|although|though|so|and(?= I ))\b,?", re.I)
CLAUSE = re.compile(
    r";\s+|,\s+(?:and|but|while|whereas)\s+(?=(?:the|it|he|she|they|its|their|there|you)\s)"
)
OPENING_CLAUSE = re.compile(r"(?:while|although|though|since|as|because)\b[^,]+(,)", re.I)
CONCLUDES = re.compile(r"(?:so|therefore|thus|hence|consequently|(?:this|that) means)\b,?\s*", re.I)
