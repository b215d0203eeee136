from botsys.learning.curriculum import CurriculumTrainer


class CurriculumPickTrainer(CurriculumTrainer):
    """The generation loop needs opponents: to which does the learner still lose?"""

    game = "*"
    model_set = "*"
